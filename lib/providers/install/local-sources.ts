import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { addressPath, PLATFORM, type ProviderAddress } from "./address";
import type { PackageLocation, PackageSource } from "./types";

/** A filesystem mirror or plugin cache: `VERSION/PLATFORM/` folders and zip files, under the provider's address. */
export function folderSource(root: string, address: ProviderAddress): PackageSource {
  const folder = resolve(root, addressPath(address));
  const [prefix, suffix] = [`terraform-provider-${address.type}_`, `_${PLATFORM}.zip`];
  const find = (version: string): PackageLocation[] =>
    [
      { kind: "folder" as const, path: join(folder, version, PLATFORM) },
      { kind: "zip" as const, path: join(folder, prefix + version + suffix) },
    ].filter(({ path }) => existsSync(path));
  return {
    versions: async () =>
      (await namesIn(folder))
        .map((name) => (name.endsWith(suffix) ? name.slice(prefix.length, -suffix.length) : name))
        .filter((version) => find(version).length > 0),
    find: async (version) => find(version),
  };
}

/** Our own cache. A package's folder is named after its hashes, so two builds of one version can both be kept. */
export interface CacheSource extends PackageSource {
  versionFolder(version: string): string;
  folderFor(version: string, hashes: { zh: string; h1: string }): string;
}

export function cacheSource(cacheDir: string, address: ProviderAddress): CacheSource {
  const folder = resolve(cacheDir, "packages", addressPath(address).replace(":", "_"), PLATFORM);
  const versionFolder = (version: string): string => join(folder, version);
  return {
    versionFolder,
    folderFor: (version, { zh, h1 }) =>
      join(folder, version, `${zh.slice(3)}-${Buffer.from(h1.slice(3), "base64").toString("hex")}`),
    versions: () => namesIn(folder),
    find: async (version) =>
      (await namesIn(versionFolder(version))).flatMap((name): PackageLocation[] => {
        const [, zh, h1] = /^([\da-f]{64})-([\da-f]{64})$/.exec(name) ?? [];
        if (!zh || !h1) return [];
        const unpackedFrom = { zh: `zh:${zh}`, h1: `h1:${Buffer.from(h1, "hex").toString("base64")}` };
        return [{ kind: "folder", path: join(folder, version, name), unpackedFrom }];
      }),
  };
}

async function namesIn(folder: string): Promise<string[]> {
  return existsSync(folder) ? (await readdir(folder)).sort() : [];
}
