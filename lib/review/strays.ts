/** What a branch does to a stray part of a resource whose own block does not mention such parts. */
import type { Json } from "../base/json";
import { getOrAdd } from "../base/maps";
import { claimsOf, hasClaims } from "../clouds";
import { declaredIn } from "../code/hcl/presence";
import type { DeclaredResource, Evaluation } from "../code/hcl/types";
import { blocks } from "../drift/attributes";
import { declaredAttributes } from "../drift/declared";
import type { Difference } from "../drift/difference";
import type { Claim } from "../drift/field";
import { canonical, RULES } from "../drift/rules";
import type { Pair, Verdict } from "./verdict";

/** Their owner claims one by its name or number, which says nothing of what it holds. */
const CLAIMED_BY_NAME = ["inline_policy", "permissions", "global_secondary_index"];

interface Owner {
  resource: DeclaredResource;
  claim: Claim;
}

/** `left` is what is still a stray on the branch, and `leftAlone` the verdict if nothing else takes that away. */
export function fateOfStray(
  stray: Difference,
  left: Difference | undefined,
  pair: Pair,
  leftAlone: Verdict[],
): Verdict[] {
  const owners = ownersOf(stray.field, pair);
  const remaining = new Set(left?.added?.map(canonical));
  const taken = stray.added?.filter((item) => !remaining.has(canonical(item)));
  const isTaken = !left || !!taken?.length;
  const isNew = ({ resource }: Owner): boolean => !declaredIn(pair.evaluations.baseline.find(resource.address));
  const takers = isTaken ? owners.filter(isNew) : [];
  const kept = { ...stray, declared: stray.live, added: taken, unset: undefined, stray: undefined };
  const verdicts = takers.length > 0 ? fateOfTaken(kept, takers, pair) : [];
  if (!left) return verdicts;

  const exclusive = owners.find(({ resource }) => resource.type.endsWith("_exclusive"))?.resource;
  if (!exclusive) return [...verdicts, ...leftAlone];
  // Where its provider ran, the list is a finding of its own, and one is enough.
  if (pair.others.some((other) => other.declared?.address === exclusive.address && other.differences.length > 0))
    return verdicts;
  const change = { ...stray, added: left.added, trace: () => exclusive.trace([]) };
  return [...verdicts, { list: "undoes", change }];
}

const indexes = new WeakMap<Evaluation, Map<string, Owner[]>>();

function ownersOf(field: string, { head, evaluations }: Pair): Owner[] {
  const owners = getOrAdd(indexes, evaluations.head, () => ownersByPart(evaluations.head));
  return owners.get(`${head.read?.target.id} ${field}`) ?? [];
}

function ownersByPart({ resources, imports }: Evaluation): Map<string, Owner[]> {
  const importIds = new Map(imports.map(({ to, id }) => [to, id]));
  const owners = new Map<string, Owner[]>();
  for (const resource of resources.values()) {
    if (!hasClaims(resource.type)) continue;
    const attributes = { id: importIds.get(resource.address), ...declaredAttributes(resource, resource.keys([]).keys) };
    for (const claim of claimsOf(resource.type, attributes)) {
      const key = `${claim.id} ${claim.field}`;
      getOrAdd(owners, key, () => []).push({ resource, claim });
    }
  }
  return owners;
}

/** A new resource takes the stray over, and its apply writes what its own block says. */
function fateOfTaken(kept: Difference, takers: Owner[], pair: Pair): Verdict[] {
  const traced = ({ resource }: Owner, path: string[] = []) => ({ ...kept, trace: () => resource.trace(path) });
  for (const taker of takers) {
    const [live, policy] = [livePolicyOf(kept, taker, pair), taker.resource.get(["policy"])];
    if (live && policy.status === "known" && !RULES.policy.same(policy.value, live)) {
      const values = { declared: policy.value, live, ...RULES.policy.delta!(policy.value, live) };
      const sensitive = kept.sensitive || policy.sensitive;
      return [{ list: "undoes", change: { ...traced(taker, ["policy"]), ...values, sensitive } }];
    }
  }
  const unproven = takers.filter((taker) => {
    if (livePolicyOf(kept, taker, pair)) return taker.resource.get(["policy"]).status !== "known";
    const isByName = CLAIMED_BY_NAME.includes(kept.field) || taker.resource.type === "aws_network_acl_rule";
    return isByName || !taker.claim.items;
  });
  const isImported = ({ resource }: Owner): boolean =>
    pair.evaluations.head.imports.some(({ to }) => to === resource.address);
  const gaps = unproven.map(({ resource }): Verdict => ({
    list: "notChecked",
    field: kept.field,
    reason: `${resource.address} takes it over, and what that sets was not compared with what is live.`,
  }));
  return unproven.every(isImported) ? [{ list: "keeps", change: traced(takers[0]!) }, ...gaps] : gaps;
}

function livePolicyOf({ field, live }: Difference, { claim }: Owner, { head }: Pair): Json | undefined {
  if (field === "policy") return live;
  if (field !== "inline_policy") return undefined;
  return blocks(head.subject!.live.inline_policy).find(({ name }) => claim.items?.includes(name!))?.policy;
}
