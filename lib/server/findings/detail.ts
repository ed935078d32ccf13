import type { CloudActor, ResourceResult } from "../../report/types";
import type { Finding } from "../db/client";
import { db } from "../runtime";
import type { ScanRef } from "../scans/resource-versions";

/** The resource as the finding last saw it. */
export function resourceOf(finding: Pick<Finding, "detail" | "field" | "actor">): ResourceResult {
  return withActors(JSON.parse(finding.detail) as ResourceResult, [finding]);
}

/** Actors are looked up after the scan, and kept with the findings. */
export function withActors(resource: ResourceResult, findings: Pick<Finding, "field" | "actor">[]): ResourceResult {
  for (const finding of findings) {
    const actor = finding.actor as Partial<CloudActor> | null;
    const holder = finding.field ? resource.changes.find(({ field }) => field === finding.field) : resource;
    if (actor?.name && holder) holder.actor ??= actor as CloudActor;
  }
  return resource;
}

/** Tells whether a finding's actor belongs to this scan. One that has regressed since names that of a later change. */
export async function openedBy({ stackId, number }: ScanRef): Promise<(finding: { openedAt: Date }) => boolean> {
  const next = await db().scan.findFirst({
    where: { stackId, status: "succeeded", number: { gt: number } },
    orderBy: { number: "asc" },
    select: { startedAt: true },
  });
  return ({ openedAt }) => !next?.startedAt || openedAt <= next.startedAt;
}
