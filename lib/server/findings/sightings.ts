import type { ResourceResult } from "../../report/types";
import { chunks } from "../db/chunks";
import type { Scan, Tx } from "../db/client";
import { resultOf, type ScanRef } from "../scans/resource-versions";
import { scansBefore } from "../scans/stored-report";

interface Subject {
  address: string;
  field: string;
}

export function identityOf({ address, field }: Subject): string {
  return `${address}\0${field}`;
}

export function isWithin(field: string, names: string[] = []): boolean {
  return names.some(
    (name) => name === "*" || field === name || field.startsWith(`${name}.`) || field.startsWith(`${name}[`),
  );
}

/** One is the other, or a block that holds it. The keys of a map are apart: `tags.a.b` is not in `tags.a`. */
export function overlaps(field: string, other: string): boolean {
  const areKeys = [field, other].every((name) => /(^|\.)(tags|labels|annotations|variables)\./.test(name));
  return areKeys ? field === other : isWithin(field, [other]) || isWithin(other, [field]);
}

/** Whether the scan found the resource in the cloud, and compared all of this field. */
export function wasCompared(resource: ResourceResult, field: string): boolean {
  // Of a type with no reader, the parts may have been compared all the same.
  const hasParts = resource.status === "unchecked" && field !== "" && resource.compared !== undefined;
  if (resource.failed || (resource.status !== "in-sync" && resource.status !== "drift" && !hasParts)) return false;
  if (field === "") return true;
  const left = [...Object.keys(resource.unread ?? {}), ...(resource.notCompared ?? [])];
  return isWithin(field, resource.compared ?? ["*"]) && !left.some((name) => overlaps(field, name));
}

function isClean(resource: ResourceResult, field: string): boolean {
  const changes = [...resource.changes, ...(resource.ignored ?? [])];
  return wasCompared(resource, field) && !changes.some((change) => overlaps(change.field, field));
}

/** For each subject, the last scan before `scan` that read it and found nothing wrong. By `identityOf`. */
export async function lastCleanScans(tx: Tx, scan: ScanRef, subjects: Subject[]): Promise<Map<string, Scan>> {
  const { stackId } = scan;
  const found = new Map<string, Scan>();
  const finders = new Map<number, Awaited<ReturnType<typeof scansBefore>>>();
  for (const batch of chunks(subjects)) {
    const versions = await tx.resourceVersion.findMany({
      where: {
        stackId,
        key: { in: batch.map(({ address }) => address) },
        fromScan: { lt: scan.number },
        status: { in: ["in-sync", "drift"] },
      },
      orderBy: { fromScan: "desc" },
    });
    for (const subject of batch) {
      const version = versions.find((row) => row.key === subject.address && isClean(resultOf(row), subject.field));
      if (!version) continue;
      const end = version.toScan ?? scan.number;
      if (!finders.has(end)) finders.set(end, await scansBefore(tx, { stackId, number: end }));
      const clean = finders.get(end)!(subject.address);
      if (clean) found.set(identityOf(subject), clean);
    }
  }
  return found;
}
