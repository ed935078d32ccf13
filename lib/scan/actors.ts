import { auditedKindOf, hasAuditLog, parseCrn } from "../clouds";
import type { CloudActor } from "../report/types";
import type { Links } from "../stack/connections";
import { providerKey } from "../stack/provider-uses";
import type { ComparedResource } from "./types";

/** CloudTrail answers two look-ups a second, so a scan with much new drift names only the first actors. */
const MAX_LOOKUPS = 60;

/** Asks the audit log who made each change. No evidence, or any failure, leaves the name out. */
export async function addActors(resources: ComparedResource[], links: Links): Promise<void> {
  const to = new Date();
  const lookups: (() => Promise<void>)[] = [];
  for (const resource of resources) {
    const { result, differences, read } = resource;
    if (!result.address || !(read || hasAuditLog(result.type))) continue;
    const ask = (holder: { actor?: CloudActor }, field?: string): void => {
      lookups.push(async () => {
        const { session, kind, target } = read ?? (await withoutKind(resource, links)) ?? {};
        const actor = kind && target && (await session?.findActor({ kind, target, field, to }));
        if (actor) holder.actor = actor;
      });
    };
    if (result.status === "missing") ask(result);
    for (const difference of differences) if (difference.cause !== "unapplied") ask(difference, difference.field);
  }
  await Promise.all(lookups.slice(0, MAX_LOOKUPS).map((lookup) => lookup()));
}

/** What to ask about a resource that only its provider read, and with whose credentials. */
async function withoutKind({ instance, result: { crn, account } }: ComparedResource, links: Links) {
  const kind = instance && auditedKindOf(instance.type);
  if (!kind || !crn) return undefined;
  const route = await links.route(providerKey(instance.provider), kind.cloud, { account });
  if ("reason" in route) return undefined;
  const { region, id } = parseCrn(crn);
  return { session: route.signer.session, kind, target: { region, id, state: instance.attributes } };
}
