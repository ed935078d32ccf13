import { posix } from "node:path";

export type ModuleSource =
  | { kind: "local"; path: string }
  | { kind: "git"; url: string; ref?: string; subdir: string }
  | { kind: "registry"; host: string; name: string; version?: string; subdir: string }
  | { kind: "other" };

const PUBLIC_REGISTRY = "registry.terraform.io";

const REGISTRY_ADDRESS = /^(?:([\w-]+(?:\.[\w-]+)+(?::\d+)?|localhost:\d+)\/)?([\w-]+\/[\w-]+\/\w+)$/;

/** Reads a module's `source`, or Terragrunt's, which adds `tfr://`. */
export function parseModuleSource(source: string): ModuleSource {
  if (/^\.\.?([/\\]|$)/.test(source)) return { kind: "local", path: source.replaceAll("\\", "/") };
  const [, forced, scheme = "", rest = "", query] = /^(?:(\w+)::)?(\w+:\/\/)?([^?]*)(?:\?(.*))?$/s.exec(source)!;
  const [location = "", ...below] = rest.split("//");
  const parameters = new URLSearchParams(query?.replaceAll("+", "%2B"));
  const ref = parameters.get("ref") ?? undefined;
  const subdir = posix.join(".", ...below).replace(/(.)\/$/, "$1");

  const [, site, project, inner = "."] =
    (!scheme && /^(github\.com|bitbucket\.org)\/([^/]+\/[^/]+)(?:\/(.+))?$/.exec(location)) || [];
  if (project) {
    const url = `https://${site}/${project.replace(/\.git$/, "")}.git`;
    return { kind: "git", url, ref, subdir: posix.join(inner, subdir) };
  }
  if (forced === "git" || (!forced && !scheme && /^[\w.-]+@[\w.-]+:/.test(location))) {
    return { kind: "git", url: scheme + location, ref, subdir };
  }
  const [, host = PUBLIC_REGISTRY, name] =
    (!forced && /^(tfr:\/\/)?$/.test(scheme) && REGISTRY_ADDRESS.exec(location.replace(/^\//, ""))) || [];
  return name
    ? { kind: "registry", host, name, version: parameters.get("version") ?? undefined, subdir }
    : { kind: "other" };
}

/** A source may carry a token or a key. */
export function describeSource(source: string): string {
  return source
    .replace(/(https?:\/\/)[^/]*@/, "$1")
    .replace(/\?.*$/s, (query) => /[?&](ref=[^&]*)/.exec(query)?.[0].replace("&", "?") ?? "");
}
