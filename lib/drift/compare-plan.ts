/** The three-way comparison for a type that we know nothing about, from what an apply would change. */
import { isDeepStrictEqual } from "node:util";
import { childOf, isBlank, isObject, type Json, jsonAt } from "../base/json";
import type { DeclaredResource, ValuePath } from "../code/hcl/types";
import { isSecretAttribute } from "../secrets/secret-names";
import type { Attributes } from "./attributes";
import { causeOf } from "./cause";
import { type Dispute, type FieldComparison, overlapsAny } from "./compare";
import type { ControlledValue } from "./controlled";
import { knownText } from "./declared";
import type { Difference } from "./difference";
import { addOrigin, fits } from "./planned-origin";
import { ENTRY_RULE, type PlannedRule, ruleFor } from "./planned-rule";
import { RULES } from "./rules";
import { canonical } from "./rules/canonical";

/** What Terraform, or a provider that we host, plans for one resource. */
export interface ResourcePlan {
  planned: Attributes;
  unknownPaths: ValuePath[];
  sensitivePaths: ValuePath[];
  /** Where a change forces a replacement. */
  replacePaths: ValuePath[];
  /** `planned` is the replacement, so its other attributes say little of this one. */
  startsAfresh?: boolean;
  /** Absent when an apply would leave it alone. */
  action?: "update" | "replace";
  /** What an apply would undo and `planned` keeps, because a controller wrote it. */
  controlled?: ControlledValue[];
  /** Its lists are in the code's order, so a difference inside one is traced to its own line. */
  isInCodeOrder?: boolean;
  /** The stored attributes, where the plan's are in another form than the state's. */
  state?: Attributes;
  /** Set when the plan was made from our own evaluation. */
  own?: OwnPlan;
}

export interface OwnPlan {
  config: Attributes;
  /** The stored attributes, in the provider's current schema. */
  state: Attributes;
  /** What it was planned against. */
  live?: Attributes;
  /** Where the code's value is unknown, so that the state stood in. The empty path is the whole resource. */
  standIns: { path: ValuePath; reason: string }[];
  /** The attributes, at any depth, that depend on an unknown setting of the provider unless the code sets them. */
  unknownAttributes: string[];
  /** It exists only in the state, so every difference is a change of the code. */
  hasNoCloud?: boolean;
  /** The top-level attributes that the plan holds to something. */
  compared: string[];
  /** The plan against the state. It shows which declared values the state holds in another spelling. */
  fromState?: Attributes;
  /** The plan that there would be without `ignore_changes`, where that may differ. */
  unignored?: Pick<ResourcePlan, "planned" | "unknownPaths">;
}

export interface PlannedSubject extends ResourcePlan {
  state: Attributes;
  live: Attributes;
  declared?: DeclaredResource;
}

export interface PlannedDifference {
  difference: Difference;
  dispute?: Dispute;
}

type Value = Json | undefined;
type Values = [planned: Value, state: Value, live: Value, fromState: Value];

/** Google's provider repeats each label and annotation, and adds its default labels, in attributes of its own. */
const REPEATS = {
  terraform_labels: ["labels", "resource_labels"],
  effective_labels: ["labels", "resource_labels", "terraform_labels"],
  effective_annotations: ["annotations"],
};

export function comparePlanned(subject: PlannedSubject): PlannedDifference[] {
  const found: PlannedDifference[] = [];
  /** They come along with any other change, so they count only alone. */
  const weak: PlannedDifference[] = [];

  function walk(path: ValuePath, values: Values): void {
    const [planned, state, live] = values;
    if (isDeepStrictEqual(planned, live)) return;
    const unknown = subject.unknownPaths.filter((mark) => overlapsAny(path, [mark]));
    if (unknown.some((mark) => mark.length <= path.length)) return;
    const isEntry = isBlankEntry(path, planned, live);
    const steps = isEntry || isBareBlock(planned, live) ? undefined : stepsInto([planned, state, live]);
    if (steps) {
      for (const step of steps) walk([...path, step], values.map((value) => childOf(value, step)) as Values);
      return;
    }
    if (subject.isInCodeOrder && walkSoleItem(path, values)) return;
    const unknownNames = new Set(unknown.map((mark) => fieldName(mark.slice(path.length))));
    if (unknownNames.has("")) return;
    const rule = isEntry ? ENTRY_RULE : ruleFor(planned, live, unknownNames);
    if (rule.same(planned, live) || isUnplannable(subject, path) || isOnlyInPlan(subject, path, values, rule)) return;
    const isFaint = rule.alike(planned, live);
    if (isFaint && rule.same(state, live)) return;
    (isFaint ? weak : found).push(describe(subject, path, values, rule));
  }

  /** One changed value in a list of named items, such as one container's image, is a field of its own. */
  function walkSoleItem(path: ValuePath, values: Values): boolean {
    const index = soleChangedItem(subject, path, values);
    if (index === undefined) return false;
    const [hadFound, hadWeak] = [found.length, weak.length];
    walk([...path, index], values.map((value) => childOf(value, index)) as Values);
    if (found.length === hadFound + 1) return true;
    // A repair changes such a list as a whole, so it must not be able to choose among several.
    [found.length, weak.length] = [hadFound, hadWeak];
    return false;
  }

  walk([], valuesOf(subject));
  const all = found.length > 0 ? found : weak;
  return all.filter((one) => !isRepeat(one, all));
}

function soleChangedItem(
  { declared }: PlannedSubject,
  path: ValuePath,
  [planned, state, live]: Values,
): number | undefined {
  if (!Array.isArray(planned) || !Array.isArray(live) || planned.length !== live.length) return undefined;
  const [index, ...others] = [...planned.keys()].filter((at) => !RULES.exact.same(planned[at], live[at]));
  if (index === undefined || others.length > 0) return undefined;
  const names = [planned, state, live].map((list) => childOf(childOf(list, index), "name"));
  if (declared) names.push(knownText(declared, ...path, index, "name"));
  return names[0] && names.every((name) => name === names[0]) ? index : undefined;
}

/** A map's entry whose value is empty, such as a tag, and which only one side has. */
function isBlankEntry(path: ValuePath, ...sides: Value[]): boolean {
  return typeof path.at(-2) === "string" && sides.includes("") && sides.includes(undefined);
}

/** A block with nothing in it, such as `allow {}`, and which only one side has. */
function isBareBlock(...sides: Value[]): boolean {
  return sides.some(isBlank) && sides.some((side) => canonical(side) === "[{}]");
}

function isRepeat({ difference }: PlannedDifference, all: PlannedDifference[]): boolean {
  return Object.entries(REPEATS).some(
    ([name, originals]) =>
      difference.field.includes(`${name}.`) &&
      originals.some((original) => all.some((it) => it.difference.field === difference.field.replace(name, original))),
  );
}

function isUnplannable({ own }: PlannedSubject, path: ValuePath): boolean {
  return !!own && path.some((step) => own.unknownAttributes.includes(String(step))) && configAt(own, path) == null;
}

function configAt({ config }: OwnPlan, path: ValuePath): Value {
  return jsonAt(config as Value, path);
}

/** The state and the cloud agree, and nothing that the code is known to say stands against them. */
function isOnlyInPlan(subject: PlannedSubject, path: ValuePath, [, state, live]: Values, rule: PlannedRule): boolean {
  if (!rule.alike(state, live)) return false;
  if (subject.startsAfresh && !overlapsAny(path, subject.replacePaths)) return true;
  // A default that an import, or an older provider, never stored.
  const isDefault = path.length === 1 && subject.declared?.get(path).status === "unset";
  if (isDefault && state == null && live == null) return true;
  // The state may hold a value in a form that the provider does not take back as it is, such as a hash.
  const standIn = standInAt(subject, path);
  if (!standIn) return false;
  return standIn.path.length <= path.length || fits(configAt(subject.own!, path), live);
}

function standInAt({ own }: PlannedSubject, path: ValuePath): OwnPlan["standIns"][number] | undefined {
  return own?.standIns.find((standIn) => overlapsAny(path, [standIn.path]));
}

function describe(subject: PlannedSubject, path: ValuePath, values: Values, rule: PlannedRule): PlannedDifference {
  const [planned = null, state = null, live = null, fromState] = values;
  const standIn = standInAt(subject, path);
  const declared = standIn && standIn.path.length <= path.length ? state : planned;
  const isApplied = rule.alike(declared, state) || (!!subject.own?.fromState && rule.alike(fromState, state));
  const cause = subject.own?.hasNoCloud ? "unapplied" : causeOf({ isApplied, isAbsorbed: rule.alike(state, live) });
  const difference: Difference = {
    field: fieldName(path),
    declared,
    state,
    live,
    cause,
    ...rule.delta?.(declared, live),
  };
  if (standIn) difference.declaredUnknown = standIn.reason;
  if (overlapsAny(path, subject.sensitivePaths)) difference.sensitive = true;
  if (overlapsAny(path, subject.replacePaths)) difference.forcesReplacement = true;
  const dispute = subject.declared && addOrigin(difference, subject.declared, path, rule, !!subject.own);
  const inner = subject.isInCodeOrder ? firstDifference(path, planned, live) : path;
  const written = inner.length > path.length ? subject.declared?.get(inner) : undefined;
  if (written?.status === "known" && fits(written.value, jsonAt(planned as Value, inner.slice(path.length))))
    difference.trace = () => subject.declared!.trace(inner);
  return { difference, dispute };
}

/** As deep as both sides have the same shape. */
function firstDifference(path: ValuePath, planned: Value, live: Value): ValuePath {
  const isAligned = Array.isArray(planned) && Array.isArray(live) && planned.length === live.length;
  const steps = isAligned ? [...planned.keys()] : isObject(planned) && isObject(live) ? Object.keys(planned) : [];
  const step = steps.find((one) => !RULES.exact.same(childOf(planned, one), childOf(live, one)));
  return step === undefined ? path : firstDifference([...path, step], childOf(planned, step), childOf(live, step));
}

/** The planned values that the state already holds, under the names that a difference would have. */
export function appliedValues(subject: PlannedSubject, type: string): FieldComparison["applied"] {
  function walk(path: ValuePath, planned: Value, state: Value): FieldComparison["applied"] {
    const steps = stepsInto([planned, state]);
    if (steps) return steps.flatMap((step) => walk([...path, step], childOf(planned, step), childOf(state, step)));
    if (isBlank(planned) || !RULES.exact.same(planned, state) || standInAt(subject, path)) return [];
    // Only what the code sets can later be disputed, and a stack has thousands of other values.
    if (subject.own && path[0] !== "tags" && subject.own.config[path[0]!] == null) return [];
    const sensitive = overlapsAny(path, subject.sensitivePaths) || isSecretAttribute(type, path);
    return [{ field: fieldName(path), value: planned!, sensitive }];
  }
  const [planned, state] = valuesOf(subject);
  return walk([], planned, state);
}

/** With default tags, `tags_all` is the whole truth, and a report calls it `tags`. */
function valuesOf({ planned, state, live, own, unknownPaths, declared }: PlannedSubject): Values {
  const isMerged =
    isObject(planned.tags_all) &&
    !unknownPaths.some(([root]) => root === "tags_all") &&
    !declared?.ignores(["tags_all"]);
  const merge = ({ tags_all, timeouts: _, ...rest }: Attributes): Json =>
    (isMerged ? { ...rest, tags: { ...(rest.tags as object), ...(tags_all as object) } } : rest) as Json;
  return [merge(planned), merge(state), merge(live), own?.fromState && merge(own.fromState)];
}

export function fieldName(path: ValuePath): string {
  return path.filter((step) => typeof step === "string").join(".");
}

/** The keys of objects, or the one index of single blocks. Longer lists have no place-by-place meaning. */
function stepsInto(values: Value[]): (string | number)[] | undefined {
  const present = values.filter((value) => !isBlank(value));
  if (present.every(isObject)) return [...new Set(present.flatMap((value) => Object.keys(value)))];
  return present.every((value) => Array.isArray(value) && value.length === 1 && isObject(value[0])) ? [0] : undefined;
}
