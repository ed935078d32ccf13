import { findChromium } from "../e2e/support/chromium";
import { ensureGithubOpenapi } from "../e2e/support/github-openapi";
import { findPostgresProgram } from "../e2e/support/postgres";
import { messageOf } from "../lib/base/user-error";
import { ensureTools, EVERY_TOOL } from "../lib/sandbox/tools";

const checks = await Promise.allSettled([
  ensureTools(EVERY_TOOL, console.error),
  ensureGithubOpenapi(),
  Promise.resolve().then(findChromium),
  Promise.resolve("postgres").then(findPostgresProgram),
]);
const problems = checks.flatMap((check) => (check.status === "rejected" ? [messageOf(check.reason)] : []));
if (problems.length > 0) {
  console.error(problems.join("\n"));
  process.exitCode = 1;
}
