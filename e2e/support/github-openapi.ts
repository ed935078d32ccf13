import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { extract } from "tar";
import { packageRoot } from "../../lib/base/package-root";
import { runOrThrow } from "../../lib/sandbox/processes";
import { tempFolder } from "./folders";

const VERSION = "24.0.0";
const INSIDE = "package/generated/api.github.com.json";

/** GitHub's OpenAPI description. Its package unpacks to 400 MB, so it is no dependency: the rig keeps this one file. */
export const GITHUB_OPENAPI = join(packageRoot(), ".rig", `github-${VERSION}`, "api.github.com.json");

export async function ensureGithubOpenapi() {
  if (existsSync(GITHUB_OPENAPI)) return;
  const [folder, draft] = [await tempFolder(), `${dirname(GITHUB_OPENAPI)}.part`];
  const packed = await runOrThrow("npm", ["pack", "--prefer-offline", `@octokit/openapi@${VERSION}`], { cwd: folder });
  await mkdir(draft, { recursive: true });
  await extract({ file: join(folder, packed.trim()), cwd: draft, strip: 2 }, [INSIDE]);
  await rename(draft, dirname(GITHUB_OPENAPI));
}
