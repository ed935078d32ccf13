import { posix } from "node:path";
import { UserError } from "../../base/user-error";
import { remoteUrl, type Remote } from "../../git/remote";
import { splitRemoteUrl } from "../../git/web-url";
import { describeSource } from "./source";

/** How to reach an address that the code names. A credential goes only to the host that it was registered for. */
export function remoteFor(url: string, remotes: Remote[], ambient?: boolean): Remote {
  const wanted = splitRemoteUrl(url);
  if (!wanted) {
    const path = url.replace(/^file:\/\//, "");
    const isRegistered = remotes.some(
      ({ config }) => config.kind === "local" && posix.resolve(config.path) === posix.resolve(path),
    );
    if (posix.isAbsolute(path) && (ambient || isRegistered)) return { config: { kind: "local", path } };
    throw new UserError(`${describeSource(url)} is not a registered repository. Register it`, "forbidden");
  }
  const onHost = remotes.filter(({ config }) => splitRemoteUrl(remoteUrl(config))?.origin === wanted.origin);
  const exact = onHost.find(({ config }) => splitRemoteUrl(remoteUrl(config))?.project === wanted.project);
  const [lender] = onHost;
  if (exact) return exact;
  if (lender?.config.kind === "https")
    return { ...lender, config: { ...lender.config, url: `${wanted.origin}/${wanted.project}.git` } };
  const isWeb = /^https?:/.test(url);
  if (lender?.config.kind === "ssh" && !isWeb) return { ...lender, config: { ...lender.config, url } };
  if (!isWeb) return { config: { kind: "ssh", url } };
  // A credential in the address would show on git's command line.
  const { username, password } = new URL(url);
  const config = {
    kind: "https",
    url: url.replace(/\/\/[^/]*@/, "//"),
    username: password && decodeURIComponent(username),
  } as const;
  return { config, secrets: { token: decodeURIComponent(password || username) || undefined } };
}
