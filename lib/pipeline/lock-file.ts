import { posix } from "node:path";
import { LOCK_FILE, readLockFile } from "../code/lock-file";
import type { SourceTree } from "../git/source-tree";
import type { AuditContext } from "./audit-context";
import type { LockChange } from "./types";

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
