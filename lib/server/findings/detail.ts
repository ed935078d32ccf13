import type { CloudActor, ResourceResult } from "../../report/types";
import type { Finding } from "../db/client";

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
