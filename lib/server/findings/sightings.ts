import type { Observation } from "../../report/observations";
import type { Report, ResourceResult } from "../../report/types";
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

const within = (field: string, names: string[] | undefined): boolean =>
  (names ?? []).some(
    (name) => name === "*" || field === name || field.startsWith(`${name}.`) || field.startsWith(`${name}[`),
  );

function wasRead(resource: ResourceResult, field: string): boolean {
  if (resource.status === "unchecked" || resource.failed) return false;
  if (field === "" || resource.status === "missing") return true;
  if (resource.status !== "in-sync" && resource.status !== "drift") return false;
  const wasCompared =
    !resource.compared ||
    within(field, resource.compared) ||
    resource.ignored?.some((change) => change.field === field);
  return Boolean(wasCompared) && !within(field, Object.keys(resource.unread ?? {}));
}

/**
 * Whether a scan that no longer reports something really looked for it. Only then is it resolved. `resource` is
 * undefined when the report does not list it at all.
 */
export function wasLookedFor(
  earlier: Observation,
  resource: ResourceResult | undefined,
  report: Pick<Report, "diagnostics">,
): boolean {
  if (!resource) {
    // A state is always read whole; a listing of the cloud, or the code, may have been cut short.
    const { address, crn, status } = earlier.resource;
    const wasInState = status === "orphaned" || earlier.change !== undefined || Boolean(address && crn);
    return wasInState || !report.diagnostics.some(({ incomplete }) => incomplete);
  }
  const { field = "", cause = "" } = earlier.change ?? {};
  // Where the cloud agrees with the state, only the code can show a difference.
  const needsCode = earlier.resource.status === "orphaned" || ["masked", "unapplied", "undetermined"].includes(cause);
  return wasRead(resource, field) && !(needsCode && within(field, resource.assumed));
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
