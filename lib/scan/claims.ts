/** Who owns what: this stack by its code, and the other stacks by their states. */
import { isUserError } from "../base/user-error";
import { accountRegionOf, claimsOf, hasClaims } from "../clouds";
import { declaredIn } from "../code/hcl/presence";
import type { DeclaredResource, Evaluation } from "../code/hcl/types";
import type { Attributes } from "../drift/attributes";
import { declaredAttributes } from "../drift/declared";
import type { ReportDiagnostic } from "../report/types";
import type { Links } from "../stack/connections";
import { ClaimIndex, otherManagers, ownershipOf, partsOwnedBy, placed } from "../stack/ownership";
import { declaredProviderKey, providerKey } from "../stack/provider-uses";
import type { Ownership } from "../stack/types";
import type { State, StateInstance } from "../terraform/state";
import { judge, type Judged, type ReadInstance } from "./judge";
import type { ScannedStack } from "./types";

interface Sources {
  state: State;
  evaluation?: Evaluation;
  links: Links;
}

/** The resources, and the parts of resources, that the stack itself owns. */
export function claimsIn({ state, evaluation, links }: Sources): ClaimIndex {
  const claims = new ClaimIndex();
  const applied = new Set<string>();
  // What an exclusive resource's state lists is whatever the cloud had at the last refresh.
  claims.add(ownershipOf(state).filter(({ isExclusive }) => !isExclusive));
  for (const instance of state.instances.values()) {
    const { mode, type, attributes, provider } = instance;
    if (mode !== "managed" || !hasClaims(type)) continue;
    const place = links.accountRegionOf(providerKey(provider), accountRegionOf(type, attributes));
    const declared = declaredAt(evaluation, instance);
    if (declared) applied.add(declared.address);
    claims.add(placed(claimsOfCode(instance, evaluation), place).map((claim) => withHistory(claim, instance)));
  }
  for (const declared of evaluation?.resources.values() ?? []) {
    if (applied.has(declared.address) || !hasClaims(declared.type)) continue;
    const id = evaluation!.imports.find(({ to }) => to === declared.address)?.id;
    const attributes = { id, ...argumentsOf(declared) };
    const place = links.accountRegionOf(declaredProviderKey(declared), accountRegionOf(declared.type, attributes));
    const parts = partsOwnedBy(declared.type, attributes, place).filter(({ field }) => field !== "*");
    claims.add(parts.map((claim) => ({ ...claim, awaitingApply: declared.address })));
  }
  return claims;
}

/** A rule that was edited in place is its own resource's drift, and not its group's as well. */
export function addLiveClaims(claims: ClaimIndex, read: ReadInstance[]): void {
  for (const { instance, reading, place } of read) {
    if (reading.status !== "found") continue;
    const live = partsOwnedBy(instance.type, { ...instance.attributes, ...reading.live }, place);
    claims.add(live.filter(({ isExclusive }) => !isExclusive));
  }
}

function declaredAt(evaluation: Evaluation | undefined, { address }: StateInstance): DeclaredResource | undefined {
  return declaredIn(evaluation?.find(address));
}

function argumentsOf(declared: DeclaredResource): Attributes {
  return declaredAttributes(declared, declared.keys([]).keys);
}

/** The state stands in for the arguments that are unknown or ignored, and for a resource that the code lacks. */
function claimsOfCode(instance: StateInstance, evaluation: Evaluation | undefined): Ownership {
  const declared = declaredAt(evaluation, instance);
  const set = Object.entries(declared ? argumentsOf(declared) : {}).filter(([name]) => !declared!.ignores([name]));
  return claimsOf(instance.type, { ...instance.attributes, ...Object.fromEntries(set) });
}

/** An exclusive resource shows what a refresh has absorbed, and its earlier code what is merely not applied yet. */
function withHistory(claim: Ownership[number], instance: StateInstance): Ownership[number] {
  if (!claim.isExclusive) return claim;
  const itemsIn = (claims: Ownership) =>
    claims.flatMap((one) => (one.id === claim.id && one.field === claim.field ? (one.items ?? []) : []));
  return {
    ...claim,
    listed: itemsIn(claimsOf(instance.type, instance.attributes)),
    itemsAt: (earlier) => (declaredAt(earlier, instance) ? itemsIn(claimsOfCode(instance, earlier)) : []),
  };
}

interface Context {
  /** The stack's own. */
  claims: ClaimIndex;
  stack: ScannedStack;
  state: State;
  diagnostics: ReportDiagnostic[];
}

const isWrong = ({ result: { status } }: Judged): boolean => ["drift", "missing", "orphaned"].includes(status);

/** Judges each resource. Where something is wrong, another stack may own the part, or manage the resource too. */
export async function judgeWithClaims(
  read: ReadInstance[],
  { claims, stack, state, diagnostics }: Context,
): Promise<Judged[]> {
  const judged = read.map((one) => judge(one, claims));
  if (!stack.others || !judged.some(isWrong)) return judged;
  const hasStrays = judged.some(({ differences }) => differences.some(({ stray }) => stray));
  const warn = (why: string): void => {
    if (!hasStrays) return;
    const message = `A rule or attachment shown as drift may belong to another stack. ${why}`;
    diagnostics.push({ severity: "warning", message });
  };
  const theirs = new ClaimIndex();
  try {
    // A rule, tag or setting that another stack applied a moment ago must not look like drift.
    const mayBeTheirs = hasStrays || judged.some(({ differences }) => differences.some(({ unset }) => unset));
    const owned = await stack.others(state, warn, mayBeTheirs ? "now" : "request");
    for (const index of [claims, theirs]) index.add(owned);
  } catch (error) {
    if (!isUserError(error)) throw error;
    warn(error.message);
  }
  return judged.map((first, index) => {
    const again = first.result.status === "drift" ? judge(read[index]!, claims) : first;
    const managers = otherManagers(read[index]!.instance, again.result, theirs);
    if (managers.length > 0 && isWrong(again)) again.result.alsoManagedBy = managers;
    return again;
  });
}
