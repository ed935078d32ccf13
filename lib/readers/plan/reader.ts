import { cloudOf, accountRegionOf } from "../../clouds";
import { secretTexts } from "../../secrets/mask";
import type { Link, Links } from "../../stack/connections";
import { otherProviderGroups, otherProviderUse } from "../../stack/other-provider-pairing";
import { providerKey } from "../../stack/provider-uses";
import { markedPaths, type Plan, type PlannedChange } from "../../terraform/plan-json";
import type { StateInstance } from "../../terraform/state";
import { lookupOf } from "../sweep/reader";
import { type InstanceRead, notFoundBut, type Reader, unread } from "../types";
import { secretVariables, storedStateOf } from "./plan-state";

const isCurrent = ({ mode, deposed }: PlannedChange): boolean => mode === "managed" && !deposed;
const byStateAddress = (changes: PlannedChange[]): Map<string, PlannedChange> =>
  new Map(changes.filter(isCurrent).map((change) => [change.previous_address ?? change.address, change]));

/** Reads the cloud out of a plan. The plan, not our evaluation, says what the code holds. */
export function planReader(plan: Plan): Reader {
  const changes = byStateAddress(plan.resource_changes);
  const refreshed = byStateAddress(plan.resource_drift);
  return {
    state(stored) {
      const state = { ...storedStateOf(plan), ...(stored && { lineage: stored.lineage }) };
      for (const instance of state.instances.values()) {
        instance.provider = stored?.instances.get(instance.address)?.provider ?? instance.provider;
      }
      return state;
    },
    async read({ instances, state, evaluation, links }) {
      const otherLinks = new Map<string, Link>();
      for (const group of otherProviderGroups(state)) {
        const link = await links.openFor(otherProviderUse(group, evaluation));
        if (!("reason" in link)) otherLinks.set(group[0]!.provider.id, link);
      }
      const doubted = new Set<string>();
      const reading = instances.map(async (instance): Promise<[StateInstance, InstanceRead]> => {
        const [planned, drift] = [changes.get(instance.address), refreshed.get(instance.address)];
        const read = readOf(planned, drift?.change.actions[0] === "delete");
        const link = otherLinks.get(instance.provider.id);
        if (link) return [instance, { ...read, link }];
        const isQuiet = !drift && planned?.change.actions.join() === "no-op";
        return [instance, isQuiet || read.fate !== "kept" ? read : await withAccount(instance, read, links, doubted)];
      });
      const reads = new Map(await Promise.all(reading));
      // Once Terraform has missed what the account has, the account says nothing of where Terraform looked.
      for (const [{ provider }, read] of reads) if (doubted.has(provider.id) && !read.located) delete read.link;
      const inState = new Set<string>(state.instances.keys());
      return {
        mode: "deep",
        reads,
        unapplied: [...changes]
          .filter(([address]) => !inState.has(address))
          .map(([, { address, type, change }]) => ({ address, type, isImported: Boolean(change.importing) })),
        secrets: secretTexts(secretVariables(plan)),
      };
    },
  };
}

function readOf(planned: PlannedChange | undefined, isGone: boolean): InstanceRead {
  const actions = planned?.change.actions.join();
  const fate =
    actions === "forget"
      ? "forgotten"
      : actions === "delete" || (isGone && actions !== "create")
        ? "destroyed"
        : "kept";
  if (isGone) return { fate, reading: { status: "absent" } };
  if (!planned) return { fate, ...unread({ reason: "The plan left it out, as -target does." }) };
  const { change } = planned;
  const isReplaced = change.actions.length > 1;
  const plan = {
    planned: change.after ?? {},
    unknownPaths: markedPaths(change.after_unknown),
    sensitivePaths: [change.before_sensitive, change.after_sensitive].flatMap((mask) => markedPaths(mask)),
    replacePaths: change.replace_paths ?? [],
    startsAfresh: isReplaced,
    action: isReplaced ? ("replace" as const) : actions === "no-op" ? undefined : ("update" as const),
  };
  return { fate, reading: { status: "found", live: change.before ?? {}, unread: {}, plan } };
}

/**
 * With another account's credentials, Terraform takes everything for deleted. So we look for ourselves, and add to
 * `doubted` each provider that missed what is there.
 */
async function withAccount(
  instance: StateInstance,
  read: InstanceRead,
  links: Links,
  doubted: Set<string>,
): Promise<InstanceRead> {
  const { type, attributes, provider } = instance;
  const cloud = cloudOf(type);
  if (!cloud) return read;
  const isAbsent = read.reading.status === "absent";
  const link = await links.open(providerKey(provider), cloud, accountRegionOf(type, attributes));
  if ("reason" in link) {
    const why = `its account is in doubt: ${link.reason.replace(/\.$/, "")}`;
    return isAbsent && link.failed ? { ...read, ...unread(notFoundBut(why)) } : read;
  }
  const lookup = await lookupOf(instance, links);
  if ("reason" in lookup) return isAbsent ? { ...read, link } : read;
  const { kind, target } = lookup;
  if (isAbsent && (await link.session.readFresh(kind, target)).status === "found") {
    doubted.add(provider.id);
    const why = "only by Terraform: the account has it. Check which credentials the provider uses";
    return { ...read, ...unread(notFoundBut(why)) };
  }
  return { ...read, link, located: { kind, target } };
}
