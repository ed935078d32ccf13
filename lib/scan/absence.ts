/** `missing` takes proof: a provider that looks in the wrong account, or on the wrong server, finds nothing. */
import { groupBy } from "../base/maps";
import { moduleOf } from "../clouds";
import { notFoundBut, unread } from "../readers/types";
import { isOtherProvider } from "../stack/other-provider-pairing";
import { isOnEveryServer } from "../stack/other-provider-table";
import { providerKey } from "../stack/provider-uses";
import type { Snapshot } from "../stack/types";
import type { Memory } from "./causes/memory";
import type { ReadInstance } from "./judge";
import type { ComparedResource, ScanOptions } from "./types";

interface Context extends Pick<ScanOptions, "isPlanTargeted"> {
  confirmed: Memory["confirmed"];
  isScoped: boolean;
}

function showsRightPlace({ instance, reading }: ReadInstance): boolean {
  return reading.status === "found" && !isOnEveryServer(instance);
}

/** Only Terraform's own plan gives a fate. It may have read with the block's settings, so it confirms only for plans. */
function confirmationKeys({ instance, fate }: ReadInstance): string[] {
  const key = providerKey(instance.provider);
  return fate ? [`${key} planned`, key] : [key];
}

/** An account that nothing can vouch for stays confirmed, once it has found a resource, until it is edited. */
export function withConfirmed(memory: Memory, read: ReadInstance[]): Memory {
  const found = read.flatMap((one) =>
    one.link?.revision && showsRightPlace(one) ? [[confirmationKeys(one)[0]!, one.link.revision] as const] : [],
  );
  return found.length > 0 ? { ...memory, confirmed: { ...memory.confirmed, ...Object.fromEntries(found) } } : memory;
}

/** Turns each absence that lacks its proof into a failed read. */
export function takeBackUnprovenAbsences(read: ReadInstance[], context: Context): void {
  const provenPlaces = new Set(read.filter(showsRightPlace).map(placeOf));
  const found = read.filter(({ reading }) => reading.status === "found");
  const groups = groupBy(found, ({ instance }) => instance.provider.id);
  const foundBy = new Map([...groups].map(([id, group]) => [id, group.map(({ instance }) => instance.attributes)]));
  for (const one of read.filter(({ reading }) => reading.status === "absent")) {
    const { type, attributes, provider } = one.instance;
    const { account, isVouched } = one.link ?? {};
    const why =
      (provenPlaces.has(placeOf(one)) ? undefined : doubtPlace(one, context)) ??
      moduleOf(type)?.doubtAbsence?.({ type, attributes, account, isVouched, found: foundBy.get(provider.id) ?? [] });
    if (why) Object.assign(one, unread(notFoundBut(why)), { isAbsenceUnproven: true });
  }
}

/** The same for resources that were looked for with the same settings and credentials. */
function placeOf({ link, fate, instance }: ReadInstance): unknown {
  return link && !fate ? link : instance.provider.id;
}

/** Why it may have been looked for in the wrong place, given that nothing else was found there. */
function doubtPlace(one: ReadInstance, { confirmed, isScoped, isPlanTargeted }: Context): string | undefined {
  const { link, fate, instance } = one;
  const module = moduleOf(instance.type);
  if (link?.isVouched || module?.globallyNamedTypes?.test(instance.type)) return undefined;
  if (link?.revision) {
    if (confirmationKeys(one).some((key) => confirmed?.[key] === link.revision)) return undefined;
    const advice = "That account has found none of this provider's resources. Check where its settings lead";
    return `nothing shows that ${link.account} is its account. ${advice}`;
  }
  if (isPlanTargeted) return undefined;
  if (link) return `nothing shows that ${link.account} is its account. Choose the stack's account`;
  const mayBeElsewhere = module ? fate && module.ambientNeedsProof : isOtherProvider(instance.provider.source);
  if (!mayBeElsewhere) return undefined;
  const advice = isScoped
    ? "A scan of the whole stack may show that"
    : "It found no other resource. Check where its settings lead";
  return `nothing shows that the provider ${providerKey(instance.provider)} looked in the right place. ${advice}`;
}

/** An apply that is under way deletes and creates things that the state does not show yet. */
export async function uncheckAbsencesIfStale(resources: ComparedResource[], snapshot: Snapshot): Promise<void> {
  const missing = resources.filter(({ result }) => result.status === "missing");
  const why = missing.length > 0 && (await snapshot.whyStale());
  if (!why) return;
  for (const { result } of missing) Object.assign(result, { status: "unchecked" }, notFoundBut(`${why}. Scan again`));
}
