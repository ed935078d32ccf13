import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { run } from "../../base/spawn";
import { UserError } from "../../base/user-error";
import { readUtf8, type SourceTree } from "../../git/source-tree";

const TIMEOUT_MS = 60_000;
const REACHES_OUTSIDE = /\bhttp\s*(\.\s*send\b|\[)|\blookup_ip_addr\b|\bparse_(config_file|combined_config_files)\b/;

interface Result {
  successes?: number;
  failures?: { msg: string }[];
  warnings?: { msg: string }[];
}

/** Throws a `UserError` unless the policies really ran. */
export async function runConftest(
  tree: SourceTree,
  paths: string[],
  input: object,
): Promise<{ denials: string[]; warnings: string[] }> {
  const folder = await mkdtemp(join(tmpdir(), "suture-policy-"));
  try {
    for (const [index, file] of [...new Set(paths.flatMap((path) => regoFiles(tree, path)))].entries()) {
      const text = readUtf8(tree, file)!;
      if (REACHES_OUTSIDE.test(text))
        throw new UserError(`${file} calls the network or reads files, which a policy may not.`);
      await writeFile(join(folder, `${index}-${posix.basename(file)}`), text);
    }
    const results = await conftest(folder, JSON.stringify(input));
    const messages = (key: "failures" | "warnings") =>
      results.flatMap((result) => result[key] ?? []).map(({ msg }) => msg);
    const verdict = { denials: messages("failures"), warnings: messages("warnings") };
    if (results.some((result) => result.successes || result.failures?.length || result.warnings?.length))
      return verdict;
    throw new UserError(`${paths.join(", ")} has no deny, violation or warn rule.`);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function regoFiles(tree: SourceTree, path: string): string[] {
  const walk = (at: string): string[] =>
    tree.list(at).flatMap(({ name, type }) => {
      const child = posix.join(at, name);
      if (type === "file") return name.endsWith(".rego") ? [child] : [];
      return tree.realPath(child) === child ? walk(child) : [];
    });
  const real = tree.realPath(posix.normalize(path).replace(/\/$/, ""));
  const files = real === undefined ? [] : real.endsWith(".rego") ? [real] : walk(real);
  if (files.length === 0) throw new UserError(`${path} holds no .rego file. Correct the path.`);
  return files;
}

async function conftest(folder: string, input: string): Promise<Result[]> {
  const args = ["test", "--policy", ".", "--all-namespaces", "--no-color", "--output", "json", "--parser", "json", "-"];
  // Rego can read its environment, so it gets none of ours.
  const env = { PATH: process.env.PATH, HOME: folder };
  const { stdout, stderr } = await run("conftest", args, { cwd: folder, env, input, timeoutMs: TIMEOUT_MS });
  try {
    return [...(JSON.parse(stdout.toString()) as Result[])];
  } catch (cause) {
    throw new UserError(`conftest failed: ${stderr.trim().slice(0, 500)}`, "invalid", { cause });
  }
}
