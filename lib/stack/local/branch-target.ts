import type { BranchTarget } from "../../git/branch";
import type { Repository } from "../../git/repository";
import { gitIfAble } from "../../git/run";
import { forgeOf, type Forge } from "../../git/web-url";

/** The branch stays local, unless the environment holds a token for the forge that `origin` is on. */
export async function branchTargetOf(repository: Repository): Promise<BranchTarget> {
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
