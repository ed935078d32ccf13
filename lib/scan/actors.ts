import type { CloudActor } from "../report/types";
import type { ComparedResource } from "./types";

/** CloudTrail answers two look-ups a second, so a scan with much new drift names only the first actors. */
const MAX_LOOKUPS = 60;

/** Asks the audit log who made each change. No evidence, or any failure, leaves the name out. */
export async function addActors(resources: ComparedResource[]): Promise<void> {
  const to = new Date();
  const lookups: (() => Promise<void>)[] = [];
  for (const { result, differences, read } of resources) {
    if (!read || !result.address) continue;
    const ask = (holder: { actor?: CloudActor }, field?: string): void => {
      lookups.push(async () => {
        const actor = await read.session.findActor({ kind: read.kind, target: read.target, field, to });
        if (actor) holder.actor = actor;
      });
    };
    if (result.status === "missing") ask(result);
    for (const difference of differences) if (difference.cause !== "unapplied") ask(difference, difference.field);
  }
  await Promise.all(lookups.slice(0, MAX_LOOKUPS).map((lookup) => lookup()));
}
