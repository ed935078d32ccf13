import { posix } from "node:path";
import { blocksNamed, rangeOf, staticString, stringSetting } from "../code/hcl/syntax/nodes";
import { parseFile } from "../code/hcl/syntax/parse";
import { readText, type SourceTree } from "../git/source-tree";
import type { AuditContext } from "./audit-context";
import type { LockChange, Place } from "./types";

export const LOCK_FILE = ".terraform.lock.hcl";

export interface LockedProvider {
  version: string;
  hashes: string[];
  place: Place;
  hashesPlace: Place;
}

/** Both tools' own registries serve the same names, so neither host is part of one. */
export function providerName(source: string): string {
  const name = source.toLowerCase().replace(/^registry\.(terraform\.io|opentofu\.org)\//, "");
  return name.includes("/") ? name : `hashicorp/${name}`;
}

/** By the provider's full address. Undefined when there is no such file. */
export function readLockFile(tree: SourceTree, file: string): Map<string, LockedProvider> | undefined {
  const text = readText(tree, file);
  if (text === undefined) return undefined;
  return new Map(
    blocksNamed(parseFile(file, text), "provider").map((block) => {
      const placeOf = (name: string) => ({ file, line: rangeOf(block.attributes.get(name) ?? block).line });
      const list = block.attributes.get("hashes")?.value;
      const hashes = list?.type === "tuple" ? list.items.flatMap((item) => staticString(item) ?? []) : [];
      const version = stringSetting(block, "version") ?? "";
      return [block.labels[0] ?? "", { version, hashes, place: placeOf("version"), hashesPlace: placeOf("hashes") }];
    }),
  );
}

/** Adding hashes is how a platform is added, and dropping some is how one is dropped. Doing both replaces a binary. */
export async function compareLockFiles(audit: AuditContext, base: SourceTree): Promise<LockChange[]> {
  const files = new Set(
    [...(await audit.tree.files()), ...(await base.files())].filter((file) => posix.basename(file) === LOCK_FILE),
  );
  const changes: LockChange[] = [];
  for (const file of [...files].sort()) {
    const sides = await audit.attempt(file, () => [readLockFile(base, file), readLockFile(audit.tree, file)]);
    const [before, after] = sides ?? [];
    for (const provider of new Set([...(before?.keys() ?? []), ...(after?.keys() ?? [])])) {
      const [old, now] = [before?.get(provider), after?.get(provider)];
      const hashesAdded = now?.hashes.filter((hash) => !old?.hashes.includes(hash)) ?? [];
      const hashesRemoved = old?.hashes.filter((hash) => !now?.hashes.includes(hash)) ?? [];
      const isSameVersion = old?.version === now?.version;
      if (isSameVersion && hashesAdded.length + hashesRemoved.length === 0) continue;
      const suspicious = isSameVersion && hashesAdded.length > 0 && hashesRemoved.length > 0;
      changes.push({
        file,
        provider,
        from: old?.version ?? null,
        to: now?.version ?? null,
        hashesAdded,
        hashesRemoved,
        suspicious,
      });
      if (suspicious && now) {
        audit.report(
          "lockfile-hash-changed",
          now.hashesPlace,
          provider,
          `${provider} is still ${now.version}, but a hash of it was replaced.`,
        );
      }
    }
  }
  return changes;
}
