import { matchesPattern, spellingsOf, type ProviderAddress } from "./address";
import { impliedMirrors, type CliConfig, type InstallationMethod } from "./cli-config";
import { cacheSource, folderSource } from "./local-sources";
import { networkMirrorSource, registrySource, type RemoteContext } from "./remote-sources";
import type { PackageSource } from "./types";

/** In the order in which they are tried: our cache, mirrors on disk, the plugin cache, network mirrors, the registry. */
export async function sourcesFor(
  address: ProviderAddress,
  cacheDir: string,
  context: RemoteContext,
): Promise<PackageSource[]> {
  const { config } = context;
  const spellings = spellingsOf(address);
  const methods = config.provider_installation ?? (await impliedMethods(address, context));
  const served = (method: InstallationMethod): ProviderAddress[] => spellings.filter((it) => serves(method, it));
  return [
    cacheSource(cacheDir, address),
    ...methods.flatMap((method) =>
      method.kind === "filesystem_mirror" ? served(method).map((it) => folderSource(method.path, it)) : [],
    ),
    ...pluginCaches(config, spellings),
    ...methods.flatMap((method) =>
      method.kind === "network_mirror" ? served(method).map((it) => networkMirrorSource(method.url, it, context)) : [],
    ),
    // Excluding a provider under either of its public names keeps it off the internet.
    ...(methods.some((it) => it.kind === "direct" && serves(it, address) && !excludes(it, spellings))
      ? [registrySource(address, context)]
      : []),
  ];
}

function pluginCaches({ plugin_cache_dir: folder }: CliConfig, spellings: ProviderAddress[]): PackageSource[] {
  return folder ? spellings.map((address) => folderSource(folder, address)) : [];
}

function serves(method: InstallationMethod, address: ProviderAddress): boolean {
  const isIncluded = method.include.length === 0 || method.include.some((it) => matchesPattern(it, address));
  return isIncluded && !excludes(method, [address]);
}

function excludes({ exclude }: InstallationMethod, addresses: ProviderAddress[]): boolean {
  return exclude.some((pattern) => addresses.some((address) => matchesPattern(pattern, address)));
}

/** As in Terraform, a provider that an implied mirror holds in any version is never downloaded. */
async function impliedMethods(address: ProviderAddress, { env }: RemoteContext): Promise<InstallationMethod[]> {
  const everything = { include: [], exclude: [] };
  const folders = impliedMirrors(env);
  const held = await Promise.all(folders.map((folder) => folderSource(folder, address).versions()));
  const mirrors = folders.map((path): InstallationMethod => ({ kind: "filesystem_mirror", path, ...everything }));
  return held.flat().length > 0 ? mirrors : [...mirrors, { kind: "direct", ...everything }];
}
