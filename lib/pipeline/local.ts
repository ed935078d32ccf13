/** What an audit from the command line knows beyond the repository's files. */
import { tmpdir } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { run } from "../base/spawn";
import { isUserError, UserError } from "../base/user-error";
import { gitIfAble } from "../git/run";
import type { SourceTree } from "../git/source-tree";
import { splitRemoteUrl } from "../git/web-url";
import type { ForgeAccess } from "./forge";
import type { Tool } from "./model";
import type { Root } from "./roots";
import type { VersionRow } from "./types";

/** Asked outside the repository, so that a version manager's shim installs nothing on its say-so. */
export async function localVersion(tool: Tool): Promise<string | undefined> {
  const options = { cwd: tmpdir(), timeoutMs: 10_000, env: { ...process.env, CHECKPOINT_DISABLE: "1" } };
  const result = await run(tool, ["version"], options).catch(() => undefined);
  return /^\w+ v(\d\S*)/m.exec(result?.stdout.toString() ?? "")?.[1];
}

export async function localVersionRows(
  tree: SourceTree,
  roots: Root[],
  readRemoteStates: boolean,
): Promise<VersionRow[]> {
  const binaries = (["terraform", "tofu"] as const).map(async (name): Promise<VersionRow[]> => {
    const version = await localVersion(name);
    return version ? [{ source: "local", name, version }] : [];
  });
  const states = pLimit(8).map(roots, async ({ dir, modules: [{ backend }] }): Promise<VersionRow[]> => {
    const isRemote = backend !== undefined && backend.type !== "local";
    const row = (version: string | null): VersionRow[] => [{ source: "state", name: dir, version }];
    if (isRemote && !readRemoteStates) return row(null);
    const [{ readState }, { sourceFromBlock }] = await Promise.all([
      import("../backends/backend"),
      import("../backends/block/state-source"),
    ]);
    try {
      const source = await sourceFromBlock(backend, {
        dir: join(tree.folder!, dir),
        workspace: process.env.TF_WORKSPACE ?? "default",
      });
      return row((await readState(source)).state.terraformVersion);
    } catch (error) {
      if (!isUserError(error)) throw error;
      if (isRemote) console.error(`The state of ${dir} was not read: ${error.message}`);
      return isRemote ? row(null) : [];
    }
  });
  return [...(await Promise.all(binaries)), ...(await states)].flat();
}

export async function defaultBranchOf({ repository }: SourceTree): Promise<string | undefined> {
  if (!repository) return undefined;
  const remote = await gitIfAble(["symbolic-ref", "--short", "--quiet", "refs/remotes/origin/HEAD"], {
    gitDir: repository.gitDir,
  });
  if (remote) return remote.replace(/^origin\//, "");
  return !(await repository.find("refs/heads/main")) && (await repository.find("refs/heads/master"))
    ? "master"
    : undefined;
}

/** A pipeline for a `main` that does not exist would never apply, so the branch at hand stands in. */
export async function branchToDeliver(tree: SourceTree): Promise<string | undefined> {
  const { repository } = tree;
  const known = await defaultBranchOf(tree);
  if (known || !repository) return known;
  if ((await repository.find("refs/heads/main")) || (await repository.find("refs/remotes/origin/main"))) return "main";
  return (await gitIfAble(["symbolic-ref", "--short", "--quiet", "HEAD"], { gitDir: repository.gitDir })) || undefined;
}

/** Where the work left `ref`, so that what has been merged there since does not show as a change. */
export async function baseTreeOf({ repository, commit }: SourceTree, ref: string): Promise<SourceTree> {
  if (!repository) throw new UserError("--base needs a git repository. Run it in a clone.");
  const sha = await repository.resolve(ref);
  return repository.tree(
    (commit && (await gitIfAble(["merge-base", sha, commit], { gitDir: repository.gitDir }))) || sha,
  );
}

/** A token goes only to the vendor's own host, or to one that the caller's environment names. */
export async function forgeFromEnvironment(
  { repository }: SourceTree,
  env = process.env,
): Promise<ForgeAccess | undefined> {
  const origin = splitRemoteUrl((await repository?.originUrl()) ?? "");
  if (!origin) return undefined;
  const { host, project } = origin;
  const candidates = [
    {
      kind: "github",
      token: env.GH_TOKEN || env.GITHUB_TOKEN,
      api: env.GITHUB_API_URL || (host === "github.com" && "https://api.github.com"),
    },
    {
      kind: "gitlab",
      token: env.GITLAB_TOKEN,
      api: env.CI_API_V4_URL || (host === "gitlab.com" && "https://gitlab.com/api/v4"),
    },
  ] as const;
  for (const { kind, token, api } of candidates) {
    if (token && api && URL.canParse(api)) return { kind, token, api: api.replace(/\/$/, ""), project };
  }
  return undefined;
}
