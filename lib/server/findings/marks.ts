/** A finding's state and severity beside its resource: the one model behind the tree, exports and shares. */
import type { FindingMark } from "../../report/digest";
import { observationsOf } from "../../report/observations";
import { SEVERITIES, severityOf } from "../../report/severity";
import type { ResourceResult } from "../../report/types";
import { chunks } from "../db/chunks";
import type { Finding } from "../db/client";
import { db } from "../runtime";

export type MarkedFinding = Pick<Finding, "address" | "field" | "state" | "severity" | "scanId" | "actor" | "openedAt">;

export function markOf({ field, state, severity }: MarkedFinding): FindingMark {
  return { field, state: state as FindingMark["state"], severity: SEVERITIES[severity] ?? "medium" };
}

export async function findingsByAddress(stackId: string, addresses: string[]): Promise<Map<string, MarkedFinding[]>> {
  const found = new Map<string, MarkedFinding[]>();
  for (const batch of chunks(addresses)) {
    const rows = await db().finding.findMany({
      where: { stackId, address: { in: batch } },
      select: { address: true, field: true, state: true, severity: true, scanId: true, actor: true, openedAt: true },
    });
    for (const row of rows) found.set(row.address, [...(found.get(row.address) ?? []), row]);
  }
  return found;
}

/** What a scan found on a resource, each with the severity that it had then and the state that it has today. */
export function marksInScan(resource: ResourceResult, scanId: string, findings: MarkedFinding[] = []): FindingMark[] {
  return observationsOf(resource).map(({ change }) => {
    const field = change?.field ?? "";
    const finding = findings.find((candidate) => candidate.field === field);
    if (finding?.scanId === scanId) return markOf(finding);
    return { field, state: finding ? markOf(finding).state : "open", severity: severityOf(resource, change).severity };
  });
}
