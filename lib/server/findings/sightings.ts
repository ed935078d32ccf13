import type { ResourceResult } from "../../report/types";
import { chunks } from "../db/chunks";
import type { Scan, Tx } from "../db/client";
import { resultOf, type ScanRef } from "../scans/resource-versions";

interface Subject {
  address: string;
  field: string;
}

export function identityOf({ address, field }: Subject): string {
  return `${address}\0${field}`;
}

/** Whether this result says anything about the field. Only such a read can resolve a finding. */
export function wasRead(resource: ResourceResult, field: string): boolean {
  if (resource.status === "unchecked" || resource.failed) return false;
  return !Object.keys(resource.unread ?? {}).some((unread) => field === unread || field.startsWith(`${unread}.`));
}

function isClean(resource: ResourceResult, field: string): boolean {
  const present = resource.status === "in-sync" || resource.status === "drift";
  return present && wasRead(resource, field) && !resource.changes.some((change) => change.field === field);
}

/** For each subject, the last scan before `scan` that read it and found nothing wrong. By `identityOf`. */
export async function lastCleanScans(tx: Tx, scan: ScanRef, subjects: Subject[]): Promise<Map<string, Scan>> {
  const { stackId } = scan;
  const found = new Map<string, Scan>();
  const scanBefore = new Map<number, Scan | null>();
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
      if (!scanBefore.has(end)) {
        const where = { stackId, status: "succeeded", number: { lt: end } };
        scanBefore.set(end, await tx.scan.findFirst({ where, orderBy: { number: "desc" } }));
      }
      const clean = scanBefore.get(end);
      if (clean) found.set(identityOf(subject), clean);
    }
  }
  return found;
}
