import { getOrAdd } from "../../base/maps";
import { type CloudSession, idOf, type Kind, kindOf, accountRegionOf, type Target } from "../../clouds";
import { type Link, type Links, type Refusal, regionFor } from "../../stack/connections";
import { providerKey } from "../../stack/provider-uses";
import type { StateInstance } from "../../terraform/state";
import { type InstanceRead, type Reader, unread } from "../types";

interface Lookup {
  instance: StateInstance;
  link: Link;
  kind: Kind;
  target: Target;
}

/** Our own bulk calls, in one batch for each session and kind. */
export const sweepReader: Reader = {
  shows: ({ type }) => kindOf(type)?.fields.map(({ name }) => name.split(".")[0]!) ?? [],
  async read({ instances, links, notBefore }) {
    const reads = new Map<StateInstance, InstanceRead>();
    const batches = new Map<CloudSession, Map<Kind, Lookup[]>>();
    const lookups = await Promise.all(instances.map((instance) => lookupOf(instance, links)));
    for (const [index, lookup] of lookups.entries()) {
      if ("reason" in lookup) {
        reads.set(instances[index]!, unread(lookup));
        continue;
      }
      const { session } = lookup.link;
      const kinds = getOrAdd(batches, session, () => new Map());
      getOrAdd(kinds, lookup.kind, () => []).push(lookup);
    }

    const readBatch = async (session: CloudSession, kind: Kind, batch: Lookup[]): Promise<void> => {
      const targets = batch.map(({ target }) => target);
      for (const [index, answer] of (await session.read(kind, targets, { notBefore })).entries()) {
        const { instance, link, target } = batch[index]!;
        const { reading } =
          answer.status === "failed" ? unread({ reason: answer.reason, failed: true }) : { reading: answer };
        reads.set(instance, { reading, link, located: { kind, target } });
      }
    };
    await Promise.all(
      [...batches].flatMap(([session, kinds]) => [...kinds].map(([kind, batch]) => readBatch(session, kind, batch))),
    );
    return { mode: "sweep", reads };
  },
};

/** Where to look for an instance of a type that the sweep knows. */
export async function lookupOf(instance: StateInstance, links: Links): Promise<Lookup | Refusal> {
  const { type, attributes, provider, flat } = instance;
  const kind = kindOf(type);
  if (!kind) return { reason: `A quick scan has no reader for ${type}. A full scan covers it.` };
  if (flat) return { reason: "The state holds it in the form of Terraform 0.11. Refresh the state once." };
  const id = idOf(kind, attributes);
  if (!id) return { reason: "The state holds no id for it. Apply the stack again.", failed: true };
  const own = accountRegionOf(type, attributes);
  const link = await links.open(providerKey(provider), kind.cloud, own);
  if ("reason" in link) return link;
  const region = regionFor(kind, own, link);
  return typeof region === "string" ? { instance, link, kind, target: { id, region, state: attributes } } : region;
}
