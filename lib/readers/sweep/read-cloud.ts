import { type CloudSession, idOf, type Kind, kindOf, placeOf, type Reading, type Target } from "../../clouds";
import { type Link, type Links, type Refusal, regionFor } from "../../stack/connections";
import { providerKey } from "../../stack/provider-uses";
import type { StateInstance } from "../../terraform/state";

export interface Read {
  kind: Kind;
  link: Link;
  target: Target;
  reading: Reading;
}

type Planned = Omit<Read, "reading">;

/** Reads every instance that can be read, with one batch for each session and kind. */
export async function readCloud(
  instances: StateInstance[],
  links: Links,
  notBefore: number,
): Promise<Map<StateInstance, Read | Refusal>> {
  const results = new Map<StateInstance, Read | Refusal>();
  const batches = new Map<CloudSession, Map<Kind, [StateInstance, Planned][]>>();
  const plans = await Promise.all(instances.map((instance) => plan(instance, links)));
  for (const [index, planned] of plans.entries()) {
    const instance = instances[index]!;
    if ("reason" in planned) {
      results.set(instance, planned);
      continue;
    }
    const { session } = planned.link;
    const kinds = batches.get(session) ?? batches.set(session, new Map()).get(session)!;
    if (!kinds.has(planned.kind)) kinds.set(planned.kind, []);
    kinds.get(planned.kind)!.push([instance, planned]);
  }

  const reads = [...batches].flatMap(([session, kinds]) =>
    [...kinds].map(async ([kind, batch]) => {
      const targets = batch.map(([, { target }]) => target);
      const readings = await session.read(kind, targets, { notBefore });
      batch.forEach(([instance, planned], index) => results.set(instance, { ...planned, reading: readings[index]! }));
    }),
  );
  await Promise.all(reads);
  return results;
}

async function plan({ type, attributes, provider, flat }: StateInstance, links: Links): Promise<Planned | Refusal> {
  const kind = kindOf(type);
  if (!kind) return { reason: `The sweep has no reader for ${type}. A deep scan covers it.` };
  if (flat) return { reason: "The state holds it in the form of Terraform 0.11. Refresh the state once." };
  const id = idOf(kind, attributes);
  if (!id) return { reason: "The state holds no id for it. Apply the stack again.", failed: true };
  const own = placeOf(type, attributes);
  const link = await links.open(providerKey(provider), kind.cloud, own);
  if ("reason" in link) return link;
  const region = regionFor(kind, own, link);
  return typeof region === "string" ? { kind, link, target: { id, region, state: attributes } } : region;
}
