export interface Forge {
  kind: "github" | "gitlab";
  /** `https://github.com`. */
  origin: string;
  /** `acme/infra`; on GitLab, with its subgroups. */
  project: string;
}

/** The host and path of an HTTPS, `ssh://` or `git@host:path` address. */
export function splitRemoteUrl(url: string): { origin: string; host: string; project: string } | undefined {
  const match =
    /^(https?):\/\/(?:[^/]*@)?([\w.-]+)(:\d+)?\/(.+)$/.exec(url) ??
    /^(ssh):\/\/(?:[^/]*@)?([\w.-]+)(?::\d+)?()\/(.+)$/.exec(url) ??
    /^()[\w.-]+@([\w.-]+)():\/?(.+)$/.exec(url);
  if (!match) return undefined;
  const [, scheme, given = "", port = "", path = ""] = match;
  // These stand for the host that they are named after, and have no API.
  const host = given.replace(/^(?:(?:ssh|www)\.(?=github\.com$)|altssh\.(?=gitlab\.com$))/i, "");
  const origin = `${scheme === "http" ? "http" : "https"}://${host}${port}`;
  return { origin, host: host.toLowerCase(), project: path.replace(/\/+$/, "").replace(/\.git$/, "") };
}

/** The kind is told from the host's name, unless it is given. */
export function forgeOf(url: string, kind?: Forge["kind"]): Forge | undefined {
  const parts = splitRemoteUrl(url);
  kind ??= (["github", "gitlab"] as const).find((name) => parts?.host.includes(name));
  if (parts?.host.endsWith(".ghe.com")) kind ??= "github";
  return parts && kind && { kind, origin: parts.origin, project: parts.project };
}

/** GitHub's own services keep their API on another host; an Enterprise Server keeps it under a path. */
export function githubApi({ origin }: Forge): string {
  const isHosted = /^https:\/\/(github\.com|[\w-]+\.ghe\.com)$/i.test(origin);
  return isHosted ? origin.replace("//", "//api.") : `${origin}/api/v3`;
}

/** Where the forge keeps a request's newest commit, also that of a fork. */
export function requestRef({ kind }: Forge, number: number): string {
  return `refs/${kind === "github" ? "pull" : "merge-requests"}/${number}/head`;
}

export function commitUrl(url: string, sha: string, kind?: Forge["kind"]): string | undefined {
  const base = pagesOf(forgeOf(url, kind));
  return base && `${base}/commit/${encodeURIComponent(sha)}`;
}

export function lineUrl(
  url: string,
  sha: string,
  file: string,
  line: number,
  kind?: Forge["kind"],
): string | undefined {
  const base = pagesOf(forgeOf(url, kind));
  return base && `${base}/blob/${[sha, ...file.split("/")].map(encodeURIComponent).join("/")}#L${line}`;
}

function pagesOf(forge: Forge | undefined): string | undefined {
  return forge && `${forge.origin}/${forge.project}${forge.kind === "gitlab" ? "/-" : ""}`;
}
