/** `missing` takes proof. These take the status back where a part of the proof is lacking. */
import { cloudOf, moduleOf } from "../clouds";
import { notFoundBut } from "../readers/types";
import { isOtherProvider } from "../stack/other-provider-pairing";
import { isOnEveryServer } from "../stack/other-provider-table";
import { providerKey } from "../stack/provider-uses";
import type { Snapshot } from "../stack/types";
import type { Memory } from "./causes/memory";
import type { ReadInstance } from "./judge";
import type { ComparedResource } from "./types";

function uncheck({ result }: ComparedResource, why: string): void {
  Object.assign(result, { status: "unchecked", ...notFoundBut(why) });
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

/** With no ARN and no choice to go by, finding another of the provider's resources is what shows the account is right. */
export function uncheckUnvouchedAbsences(
  resources: ComparedResource[],
  read: ReadInstance[],
  { confirmed }: Memory,
): void {
  const proven = new Set(read.filter(showsRightPlace).map(({ link }) => link));
  for (const [index, { link, instance }] of read.entries()) {
    if (!link || resources[index]!.result.status !== "missing" || link.isVouched || proven.has(link)) continue;
    if (moduleOf(instance.type)?.globallyNamedTypes?.test(instance.type)) continue;
    if (link.revision && confirmationKeys(read[index]!).some((key) => confirmed?.[key] === link.revision)) continue;
    const advice = link.revision
      ? "That account has found none of this provider's resources. Check where its settings lead"
      : "Choose the stack's account";
    uncheck(resources[index]!, `nothing shows that ${link.account} is its account. ${advice}`);
  }
}

/**
 * The same for another provider that ran with its block and no account, as on the command line. Nothing is remembered
 * there, so `read` must be the whole stack.
 */
export function uncheckAbsencesWithoutAccount(resources: ComparedResource[], read: ReadInstance[]): void {
  const proven = new Set(read.filter(showsRightPlace).map(({ instance }) => instance.provider.id));
  for (const [index, { link, fate, instance }] of read.entries()) {
    const { type, provider } = instance;
    if (link || fate || cloudOf(type) || !isOtherProvider(provider.source)) continue;
    if (resources[index]!.result.status !== "missing" || proven.has(provider.id)) continue;
    const advice = "Check where its settings lead. If they are right, --deep takes Terraform's word for it";
    uncheck(
      resources[index]!,
      `nothing shows that the provider ${providerKey(provider)} looked in the right place. ${advice}`,
    );
  }
}

/** Where a cloud knows of cases in which its provider says "gone" of a resource that it merely did not see. */
export function uncheckDoubtedAbsences(resources: ComparedResource[], read: ReadInstance[]): void {
  for (const [index, { link, instance }] of read.entries()) {
    const { doubtAbsence } = moduleOf(instance.type) ?? {};
    if (!doubtAbsence || resources[index]!.result.status !== "missing") continue;
    const found = read
      .filter((other) => other.reading.status === "found" && other.instance.provider.id === instance.provider.id)
      .map((other) => other.instance.attributes);
    const { type, attributes } = instance;
    const why = doubtAbsence({ type, attributes, account: link?.account, isVouched: link?.isVouched, found });
    if (why) uncheck(resources[index]!, why);
  }
}

/** An apply that is under way deletes and creates things that the state does not show yet. */
export async function uncheckAbsencesIfStale(resources: ComparedResource[], snapshot: Snapshot): Promise<void> {
  const missing = resources.filter(({ result }) => result.status === "missing");
  const why = missing.length > 0 && (await snapshot.whyStale());
  if (why) for (const resource of missing) uncheck(resource, `${why}. Scan again`);
}
