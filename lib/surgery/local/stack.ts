import { resolve } from "node:path";
import { discoverStates } from "../../backends/backend";
import type { BackendSettings } from "../../backends/block/settings";
import { matchBlock } from "../../backends/block/state-source";
import type { StateSource } from "../../backends/contract";
import { isUserError } from "../../base/user-error";
import type { Access } from "../../clouds";
import type { BranchTarget } from "../../git/branch";
import type { Repository } from "../../git/repository";
import { gitIfAble } from "../../git/run";
import { forgeOf, type Forge } from "../../git/web-url";
import { ambientAccounts } from "../../stack/connect";
import { cacheFolder, openLocalCode, type LocalOptions } from "../../stack/local/code";
import { locateState, readNeighbours } from "../../stack/local/open";
import type { SurgeryStack } from "../stack";

export interface LocalSurgeryStack extends SurgeryStack {
  /** The workspace that was in effect, whether a flag, a variable or the folder chose it. */
  workspace?: string;
  close(): void;
}

/** A folder's stack, with the caller's own credentials. It does not read the state, which may be in need of repair. */
export async function openLocalSurgeryStack(path: string, options: LocalOptions): Promise<LocalSurgeryStack> {
  const opened = await openLocalCode(path, options);
  const { name, source, block } = locateState(path, options, opened);
  const code = { ...opened, workspace: source.location.workspace };
  const accounts = new Map<Access, ReturnType<typeof ambientAccounts>>();
  let others: ReturnType<typeof readNeighbours> | undefined;
  return {
    name,
    source,
    workspace: opened.workspace,
    code: async () => code,
    others: async () => (await (others ??= readNeighbours(source))).owned,
    connect(access) {
      if (!accounts.has(access)) accounts.set(access, ambientAccounts({ access }));
      return accounts.get(access)!.connect;
    },
    neighbours: async () =>
      (await otherWorkspaces(source, block, resolve(path))).map((workspace) => ({
        name: `${name} (${workspace})`,
        dir: code.configuration.dir,
        workspace,
      })),
    branchTarget: () => branchTargetOf(code.configuration.tree.repository!),
    terraform: async () => ({ env: process.env, cacheDir: cacheFolder(), settings: block?.config ?? {} }),
    close: () => accounts.forEach((each) => each.close()),
  };
}

async function otherWorkspaces({ backend, location }: StateSource, block: BackendSettings | undefined, dir: string) {
  const { key, prefix, workspace_key_prefix } = block?.config ?? {};
  const narrowed = {
    ...backend.config,
    ...(location.type === "local" && { folder: dir }),
    ...("prefix" in backend.config && { prefix: String(key ?? prefix ?? "") }),
    ...(workspace_key_prefix ? { workspaceKeyPrefix: String(workspace_key_prefix) } : {}),
  };
  // Credentials that may not list the backend cannot see other workspaces in Terraform either.
  const found = await discoverStates({ ...backend, config: narrowed }).catch((error: unknown) => {
    if (isUserError(error)) return [];
    throw error;
  });
  const workspaces = found.flatMap((candidate) => matchBlock(block, candidate, { dir })?.workspace ?? []);
  return workspaces.filter((workspace) => workspace !== location.workspace);
}

/** The branch stays local, unless the environment holds a token for the forge that `origin` is on. */
async function branchTargetOf(repository: Repository): Promise<BranchTarget> {
  const ask = (...args: string[]) => gitIfAble(args, { gitDir: repository.gitDir });
  const [name, email, base, origin] = await Promise.all([
    ask("config", "user.name"),
    ask("config", "user.email"),
    ask("symbolic-ref", "--quiet", "--short", "HEAD"),
    repository.originUrl(),
  ]);
  const target = { author: { name: name || "Suture", email: email || "suture@localhost" }, local: true };
  const access = origin ? forgeAccess(origin, process.env) : undefined;
  if (!access || !base) return target;
  // Pushing the branch would also publish any commit under it that is still local.
  const isPublished = (await ask("merge-base", "--is-ancestor", "HEAD", `refs/remotes/origin/${base}`)) !== undefined;
  return isPublished ? { ...target, push: { url: "origin" }, changeRequest: { ...access, base } } : target;
}

/** As the forges' own tools do, a token goes only to the public service or to the host that the environment names. */
function forgeAccess(origin: string, env: NodeJS.ProcessEnv): { forge: Forge; token: string } | undefined {
  const candidates = [
    ["github", env.GITHUB_TOKEN || env.GH_TOKEN, env.GH_HOST, env.GITHUB_SERVER_URL],
    ["gitlab", env.GITLAB_TOKEN, env.GITLAB_HOST, env.CI_SERVER_URL],
  ] as const;
  for (const [kind, token, ...hosts] of candidates) {
    const forge = forgeOf(origin, kind);
    const isNamed = (named?: string) => forge && named?.replace(/^https?:\/\/|\/$/g, "") === new URL(forge.origin).host;
    if (forge && token && [`${kind}.com`, ...hosts].some(isNamed)) return { forge, token };
  }
  return undefined;
}
