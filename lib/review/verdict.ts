/** What an apply of the branch does to each live change of one resource. Values here are in clear text. */
import { isDeepStrictEqual } from "node:util";
import { parentOfType } from "../clouds";
import type { DeclaredBody, DeclaredResource, Evaluation, Trace, ValuePath } from "../code/hcl/types";
import type { Json } from "../base/json";
import { comparePlanned } from "../drift/compare-plan";
import type { Difference } from "../drift/difference";
import { findField, ruleOf } from "../drift/field-values";
import { ruleFor } from "../drift/planned-rule";
import { canonical } from "../drift/rules";
import { readText } from "../git/source-tree";
import type { InstanceReading } from "../readers/types";
import type { ComparedResource } from "../scan/types";
import { fateOfStray } from "./strays";
import { type ReviewItem, WHOLE_RESOURCE } from "./types";

/** One resource, compared with the base's code and with the branch's. */
export interface Pair {
  base: ComparedResource;
  head: ComparedResource;
  /** How the second comparison read it. */
  reading?: InstanceReading;
  /** The base's code, with the inputs that the branch is given. */
  baseline?: DeclaredResource;
  evaluations: Record<"baseline" | "head", Evaluation>;
  /** All of the second comparison. */
  others: ComparedResource[];
  /** Why an apply may replace it although its own plan does not. */
  whyMayBeReplaced?: string;
}

export type Verdict =
  | { list: "undoes" | "keeps"; change: Difference; effect?: ReviewItem["effect"] }
  | { list: "notChecked"; field?: string; reason: string; failed?: boolean; private?: boolean };

const EXISTS = "(exists)";
const UNDETERMINED =
  "It differs from the code, and the history cannot tell a change that a refresh has hidden from a commit that is not applied.";

export function overlaps(one: string, other: string): boolean {
  return `${one}.`.startsWith(`${other}.`) || other.startsWith(`${one}.`);
}

/** A field's name has no index for a lone block, and a key such as `kubernetes.io/name` has dots of its own. */
export function pathIn(body: DeclaredBody, field: string, path: ValuePath = []): ValuePath {
  const { keys } = body.keys(path);
  if (keys.length === 1 && keys[0] === 0) return pathIn(body, field, [...path, 0]);
  const [first, ...rest] = field.split(".");
  const isLast = rest.length === 0 || keys.includes(field) || (path.length > 0 && !keys.includes(first!));
  return isLast ? [...path, field] : pathIn(body, rest.join("."), [...path, first!]);
}

export function liveChangesOf({ differences }: ComparedResource): Difference[] {
  return differences.filter(({ cause }) => cause !== "unapplied");
}

export function verdictsOn(pair: Pair): Verdict[] {
  const { base, head, evaluations } = pair;
  const presence = evaluations.head.find(base.result.address!);
  const isDropped = presence.status === "absent" || presence.status === "removed";
  const changes = liveChangesOf(base);
  if (isDropped) {
    if (presence.status === "removed" && !presence.destroy) return [];
    const lost = changes.map((change) => ({ ...change, declared: null, trace: undefined }));
    return lost.map((change) => ifCertain({ list: "undoes", change, effect: "destroys" }));
  }
  const { reason = "It could not be read again.", failed } = head.result;
  if (!head.subject || !head.declared) {
    if (presence.status === "unknown") return [{ list: "notChecked", reason: unknownOnBranch(presence.reason) }];
    return [{ list: "notChecked", reason, failed, private: true }];
  }
  return [
    ...changes.flatMap((change) => fateOf(change, pair)).map(ifCertain),
    ...newlyHeld(pair).map((change): Verdict => ({ list: "undoes", change })),
    ...(failed && !base.result.failed ? [{ list: "notChecked" as const, reason, failed, private: true }] : []),
  ];
}

/** For a resource that was deleted outside Terraform. */
export function verdictOnDeleted({ result: { address, actor } }: ComparedResource, branch: Evaluation): Verdict {
  const presence = branch.find(address!);
  const change: Difference = {
    field: WHOLE_RESOURCE,
    declared: null,
    state: EXISTS,
    live: null,
    cause: "cloud",
    actor,
  };
  if (presence.status === "unknown") return { list: "notChecked", reason: unknownOnBranch(presence.reason) };
  if (presence.status !== "declared") return { list: "keeps", change };
  const trace = (): Trace => {
    const { block } = presence.resource;
    const step = { kind: "block" as const, label: presence.resource.address, range: block };
    return { source: block, origins: [{ ...step, verbatim: false }], trail: [step] };
  };
  return { list: "undoes", change: { ...change, declared: EXISTS, trace }, effect: "recreates" };
}

function ifCertain(verdict: Verdict): Verdict {
  const isInDoubt = verdict.list === "undoes" && verdict.change.cause === "undetermined";
  return isInDoubt ? { list: "notChecked", field: verdict.change.field, reason: UNDETERMINED } : verdict;
}

function unknownOnBranch(reason: string): string {
  return `What the branch asks for is not known: ${reason}`;
}

function fateOf(change: Difference, pair: Pair): Verdict[] {
  const { head, reading, whyMayBeReplaced } = pair;
  const { field } = change;
  const declared = head.declared!;
  const path = pathIn(declared, field);
  const trace = () => declared.trace(path);
  const isReplaced =
    head.instance!.tainted ||
    head.differences.some(({ forcesReplacement }) => forcesReplacement) ||
    (reading?.status === "found" && reading.plan?.action === "replace");
  const gap = (reason: string): Verdict[] => [{ list: "notChecked", field, reason }];
  const doubt = whyMayBeReplaced ? gap(`${whyMayBeReplaced} If that replaces the resource, this change is lost.`) : [];
  const leftAlone: Verdict[] = isReplaced
    ? [{ list: "undoes", change: { ...change, trace }, effect: "replaces" }]
    : doubt;
  const found = head.differences.filter((other) => overlaps(other.field, field));

  const watched = parentOfType(head.result.type)?.watched;
  if (watched?.name === field && declared.get(path).status === "unset") {
    const input = head.differences.find((other) => watched.inputs.includes(other.field));
    if (input) return [{ list: "undoes", change: { ...change, trace: input.trace } }];
    const unknown = watched.inputs.find((name) => head.result.assumed?.includes(name));
    return unknown ? gap(`An apply writes it again if ${unknown} changes, which is not known.`) : leftAlone;
  }
  if (declared.ignores(path) || (found.length === 0 && head.ignored.some((other) => overlaps(other.field, field))))
    return leftAlone;

  const unknown = found.find((other) => other.declaredUnknown)?.declaredUnknown ?? whyAssumed(head, field);
  if (unknown) {
    if (!isWrittenAlike(pair, path)) return gap(unknownOnBranch(unknown));
    return [{ list: "undoes", change: { ...change, trace } }];
  }
  const isOpenPart = (other: Difference): boolean => !!other.stray && !!other.unset && !isPlanned(other, pair);
  if (change.stray && change.unset && found.every(isOpenPart) && declared.get(path.slice(0, 1)).status === "unset")
    return fateOfStray(change, found[0], pair, leftAlone);

  const undone = found.flatMap((other) => (isOpenPart(other) ? [] : (partUndone(change, other, pair) ?? [])));
  if (undone.length > 0) return undone.map((one): Verdict => ({ list: "undoes", change: one }));
  if (found.some(isOpenPart)) return leftAlone;
  const { compared = [], notCompared = [], unread = {} } = head.result;
  if (compared.some((name) => overlaps(name, field)))
    return [{ list: "keeps", change: { ...change, declared: change.live, trace, unset: undefined, stray: undefined } }];
  const missed = [...notCompared, ...Object.keys(unread)].some((name) => overlaps(name, field));
  // Otherwise the branch leaves it to the cloud.
  return missed ? gap("It could not be compared with the branch's value.") : leftAlone;
}

function whyAssumed({ result, declared }: ComparedResource, field: string): string | undefined {
  if (!result.assumed?.some((name) => overlaps(name, field))) return undefined;
  const value = declared!.get(pathIn(declared!, field));
  return value.status === "unknown" ? value.reason : "it depends on a value that is not known";
}

/** An unknown value is still the base's if it is unknown for the same reason, and all that goes into it reads the same. */
function isWrittenAlike({ baseline, head, evaluations }: Pair, path: ValuePath): boolean {
  const [before, after] = [
    baseline && writingOf(baseline, path, evaluations.baseline),
    writingOf(head.declared!, path, evaluations.head),
  ];
  return isDeepStrictEqual(before, after);
}

function writingOf(resource: DeclaredResource, path: ValuePath, { tree }: Evaluation): unknown {
  const write = (body: DeclaredBody | undefined, at: ValuePath): unknown => {
    const value = body?.get(at);
    if (!body || value?.status === "unset") return undefined;
    const { trail, origins } = body.trace(at);
    const ranges = [...trail, ...origins].flatMap(({ range }) => range ?? []);
    const texts = ranges.map(({ file, start, end }) => readText(tree, file)?.slice(start, end).replace(/\s+/g, " "));
    return { ...value, sensitive: undefined, texts };
  };
  return [write(resource, path), write(resource.provider, ["default_tags", ...path])];
}

/** A part's finding stands in for the provider's own, where that plans the same attribute. */
function isPlanned({ field }: Difference, { reading, head: { subject, declared } }: Pair): boolean {
  if (reading?.status !== "found" || !reading.plan) return false;
  const { plan, live } = reading;
  const planned = comparePlanned({ ...plan, state: plan.own?.state ?? subject!.state, live, declared });
  return planned.some(({ difference }) => overlaps(difference.field, field));
}

/** Of a list or a policy, only the items that changed live count: the others are edits of the code. */
function partUndone(change: Difference, planned: Difference, { base }: Pair): Difference | undefined {
  const { cause, actor, stray } = change;
  const undone = { ...planned, cause, actor, stray, sensitive: change.sensitive || planned.sensitive };
  const [drifted, reverted] = [change, planned].map(({ added = [], removed = [] }) => added.length + removed.length);
  if (!drifted || !reverted || change.field !== planned.field) return undone;
  const field = findField(base.subject!.kind, change.field)?.field;
  const rule = field ? ruleOf(field, base.subject!.state) : ruleFor(change.state, change.live, new Set());
  // After a commit that is not applied, the code also differs from the cloud in what the state has too.
  const live = (cause === "conflict" && rule.delta?.(change.state, change.live)) || change;
  const common = (side: "added" | "removed"): Json[] => {
    const keys = new Set(live[side]?.map(canonical));
    return planned[side]?.filter((item) => keys.has(canonical(item))) ?? [];
  };
  const [added, removed] = [common("added"), common("removed")];
  // An item that was deleted live and that the branch rewords comes back in its new form.
  const isReworded = !!live.removed?.length && !live.added?.length && !!planned.removed?.length;
  if (added.length + removed.length > 0) return { ...undone, added, removed };
  return isReworded ? undone : undefined;
}

/** Live changes that are no drift in the base, which ignores the field or leaves it to the cloud. */
function newlyHeld(pair: Pair): Difference[] {
  const { base, head } = pair;
  const watched = parentOfType(head.result.type)?.watched?.name;
  return head.differences.flatMap((change) => {
    const isNamed = (other: Difference): boolean => overlaps(other.field, change.field);
    if (base.differences.some(isNamed) || change.declaredUnknown || change.field === watched) return [];
    if (change.stray && change.unset && !isPlanned(change, pair)) return [];
    const ignored = base.ignored.find(isNamed);
    if (ignored) {
      const cause = ignored.cause === "undetermined" ? "masked" : ignored.cause;
      return partUndone({ ...ignored, cause }, change, pair) ?? [];
    }
    const hasMoved = change.cause === "cloud" || change.cause === "conflict";
    const wasOpen = base.declared?.get(pathIn(base.declared, change.field)).status === "unset" && !change.stray;
    return hasMoved && wasOpen && !ruleFor(change.state, change.live, new Set()).alike(change.state, change.live)
      ? [change]
      : [];
  });
}
