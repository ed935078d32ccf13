import type { CloudActor, ResourceResult } from "../../report/types";
import type { Finding } from "../db/client";

/** The resource as the finding last saw it. The actor is looked up once, and outlives later scans. */
export function resourceOf(finding: Pick<Finding, "detail" | "actor">): ResourceResult {
  const resource = JSON.parse(finding.detail) as ResourceResult;
  const actor = finding.actor as Partial<CloudActor> | null;
  if (actor?.name && resource.changes[0]) resource.changes[0].actor ??= actor as CloudActor;
  return resource;
}
