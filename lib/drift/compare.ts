/** The three-way comparison of one resource. Pure: history and memory are the caller's to consult. */
import { isBlank, isObject, type Json, type JsonObject } from "../base/json";
import type { DeclaredResource, Evaluation, ValuePath } from "../code/hcl/types";
import type { Attributes } from "./attributes";
import { causeOf } from "./cause";
import type { Remembered } from "./compare-watched";
import {
  type Adjust,
  declaredAttributes,
  hasDefaultTags,
  pathOf,
  providerIgnoresTag,
  type DeclaredField,
  declaredEntries,
  declaredField,
  withIgnored,
} from "./declared";
import type { Difference } from "./difference";
import type { Claim, Field, FieldSet, Part } from "./field";
import { comparedFields, fieldValue, isWhollyClaimed, ruleOf, withoutClaimed } from "./field-values";
import { openParts } from "./open-parts";
import type { Rule } from "./rules";

export interface Subject {
  kind: FieldSet;
  /** `withParts` compares those that the code leaves open. */
  parts?: Part[];
  state: Attributes;
  sensitivePaths: ValuePath[];
  live: Attributes;
  /** Fields that could not be read. */
  unread: Record<string, string>;
  /** The resource in the code, or the reason that it is not at hand. */
  declared: DeclaredResource | string;
  /** The parts of this resource that others own. */
  claims: Claim[];
}

/** The state and the cloud agree against the code. Its cause stays `undetermined` until history settles it. */
export interface Dispute {
  difference: Difference;
  /** Whether another version of the code asks for the state's value; undefined when that cannot be known. */
  asksForState(earlier: DeclaredResource, evaluation: Evaluation): boolean | undefined;
  /** What to remember of the code, where the declared value does not say it all. */
  declaredMark?: Json;
  /** Terraform itself put the value there, from a source that we cannot see unless it was in earlier code. */
  appliedByTerraform?: boolean;
  /** The declared value is a file's, which Terraform does not follow. Unless it never changed, nothing is known. */
  onlyIfMasked?: boolean;
}

export interface FieldComparison {
  compared: string[];
  differences: Difference[];
  ignored: Difference[];
  disputes: Dispute[];
  /** Declared values that the state holds too. */
  applied: { field: string; value: Json; sensitive: boolean }[];
  /** Fields where only the state differs. */
  stale: string[];
  /** Fields for which the state stood in, by reason. */
  unknown: Map<string, string[]>;
  /** Parts for which it stood in, because there is no code. */
  assumed?: string[];
  /** Its watched value, for the next scan. */
  remembered?: Remembered;
}

/** A field, or one key of a map, with its three values. */
interface Slot {
  name: string;
  path: ValuePath;
  rule: Pick<Rule, "same" | "delta">;
  inCode?: DeclaredField;
  /** Undefined where the state stands in. */
  declared: Json | undefined;
  state: Json;
  live: Json;
  isIgnored(): boolean;
  dispute: Omit<Dispute, "difference">;
}

const SAME_ENTRY: Slot["rule"] = { same: (expected, actual) => expected === actual };

export function compareResource(subject: Subject): FieldComparison {
  const { kind, state, unread, claims, declared } = subject;
  const resource = typeof declared === "string" ? undefined : declared;
  const outcome: FieldComparison = {
    compared: [],
    differences: [],
    ignored: [],
    disputes: [],
    applied: [],
    stale: [],
    unknown: new Map(),
  };
  const open = openParts(subject.parts ?? [], subject).map(({ name }) => name);
  for (const listed of comparedFields(kind, state, resource)) {
    const field = resource ? heldField(listed, state, resource) : listed;
    if (!field || field.name in unread || open.includes(field.name) || isWhollyClaimed(field, claims)) continue;
    outcome.compared.push(field.name);
    const overlay = resource && typeof field.rule === "function" && declaredAttributes(resource, field.alsoReads ?? []);
    const rule = ruleOf(field, overlay ? { ...state, ...overlay } : state);
    const slots = rule.entries
      ? entrySlots(subject, field, rule, resource)
      : [sparingIgnored(subject, field, rule, resource)];
    for (const slot of slots) judge(subject, field, slot, outcome);
  }
  return outcome;
}

/** Undefined for a field that the code leaves to the cloud: it is unset, and has no default. */
export function heldField(field: Field, state: Attributes, resource: DeclaredResource): Field | undefined {
  if (field.default !== undefined || declaredField(field, state, resource).status !== "unset") return field;
  const hasBlock = resource.get(pathOf(field, state).slice(0, -1)).status !== "unset";
  return hasBlock && field.defaultInBlock !== undefined ? { ...field, default: field.defaultInBlock } : undefined;
}

/** `ignore_changes` may name a part of a field's blocks, as a blue/green listener does its target group. */
function sparingIgnored(subject: Subject, field: Field, rule: Rule, resource?: DeclaredResource): Slot {
  const matches = (slot: Slot) => slot.rule.same(slot.declared ?? slot.state, slot.live);
  const plain = wholeSlot(subject, field, rule, resource);
  if (!resource || !field.reshaped || matches(plain) || plain.isIgnored()) return plain;
  const spare: Adjust = (own) => withIgnored(own as JsonObject, subject.live as JsonObject, resource) as JsonObject;
  const spared = wholeSlot(subject, field, rule, resource, spare);
  return matches(spared) ? { ...plain, isIgnored: () => true } : spared;
}

function wholeSlot(subject: Subject, field: Field, rule: Rule, resource?: DeclaredResource, adjust?: Adjust): Slot {
  const inCode = resource && declaredField(field, subject.state, resource, adjust);
  const declared = inCode && heldTo(inCode, field);
  const ownPart = (attributes: Attributes): Json =>
    withoutClaimed(field, fieldValue(field, attributes) ?? field.default, subject.claims, declared) ?? null;
  const state = ownPart(adjust?.(subject.state) ?? subject.state);
  const path = pathOf(field, subject.state);
  return {
    name: field.name,
    path,
    rule,
    inCode,
    declared,
    state,
    live: ownPart(subject.live),
    isIgnored: () => resource?.ignores(path) ?? false,
    dispute: {
      asksForState(earlier) {
        const then = declaredField(field, subject.state, earlier, adjust);
        const value = heldTo(then, field);
        if (value !== undefined) return rule.same(value, state);
        // Unset, a collection was empty; a single value was whatever the cloud chose.
        return then.status === "unset" && (rule.delta || isBlank(state)) ? isBlank(state) : undefined;
      },
    },
  };
}

function heldTo(inCode: DeclaredField, field: Field): Json | undefined {
  return inCode.status === "known" ? inCode.value : inCode.status === "unset" ? field.default : undefined;
}

function entrySlots(subject: Subject, field: Field, rule: Rule, resource?: DeclaredResource): Slot[] {
  const entriesInCode = resource && declaredEntries(field, subject.state, resource);
  const declaredKeys = Object.fromEntries((entriesInCode?.keys ?? []).map((key) => [key, ""]));
  const entriesOf = (attributes: Attributes) =>
    rule.entries!(withoutClaimed(field, fieldValue(field, attributes), subject.claims, declaredKeys));
  const [state, live] = [entriesOf(subject.state), entriesOf(subject.live)];
  const mapPath = pathOf(field, subject.state);
  const isTags = hasDefaultTags(field, subject.state);
  const entryOf = (inCode: DeclaredField, key: string, isOpen: boolean): Json | undefined => {
    if (inCode.status === "known") return rule.entries!({ [key]: inCode.value }).get(key) ?? null;
    return inCode.status === "unset" && !isOpen ? null : undefined;
  };

  const keys = new Set([...rule.entries!(declaredKeys).keys(), ...state.keys(), ...live.keys()]);
  return [...keys].flatMap((key): Slot[] => {
    const inCode = entriesInCode?.entry(key);
    const declared = inCode && entryOf(inCode, key, entriesInCode!.isOpen);
    const values = { declared, state: state.get(key) ?? null, live: live.get(key) ?? null };
    const agree = values.state === values.live && (declared === undefined || declared === values.live);
    if (rule.name === "tags" && !agree && providerIgnoresTag(resource?.provider, key)) return [];
    const path = [...mapPath, key];
    const { tags } = subject.state;
    const dispute: Slot["dispute"] = {
      // A refresh copies a stray tag into `tags` as well. One that is only in `tags_all` was a default tag.
      appliedByTerraform: isTags && declared === null && !(isObject(tags) && Object.hasOwn(tags, key)),
      asksForState(earlier) {
        const then = declaredEntries(field, subject.state, earlier);
        const value = entryOf(then.entry(key), key, then.isOpen);
        return value === undefined ? undefined : value === values.state;
      },
    };
    // Any other change shows in `tags` after a refresh, so Terraform plans it whatever is said of `tags_all`.
    const isLostDefault = isTags && values.live === null && inCode?.body !== resource;
    const isIgnored = () =>
      !!resource && (resource.ignores(path) || (isLostDefault && resource.ignores(["tags_all", key])));
    return [{ name: `${field.name}.${key}`, path, rule: SAME_ENTRY, inCode, ...values, isIgnored, dispute }];
  });
}

function judge(subject: Subject, field: Field, slot: Slot, outcome: FieldComparison): void {
  const { name, rule, inCode, state, live } = slot;
  const declared = slot.declared === undefined ? state : slot.declared;
  const isApplied = slot.declared === undefined || rule.same(declared, state);
  const sensitive = Boolean(field.sensitive || inCode?.sensitive) || overlapsAny(slot.path, subject.sensitivePaths);
  if (inCode?.status === "unknown")
    outcome.unknown.set(inCode.reason, [...(outcome.unknown.get(inCode.reason) ?? []), name]);
  if (isApplied && slot.declared !== undefined) outcome.applied.push({ field: name, value: declared, sensitive });
  if (field.volatile && slot.declared === undefined) return;
  if (rule.same(declared, live)) {
    if (!isApplied) outcome.stale.push(name);
    return;
  }

  const cause = causeOf({ isApplied, isAbsorbed: rule.same(state, live) });
  const difference: Difference = { field: name, declared, state, live, cause, ...rule.delta?.(declared, live) };
  if (typeof subject.declared === "string") difference.declaredUnknown = subject.declared;
  if (inCode?.status === "unknown") difference.declaredUnknown = inCode.reason;
  if (inCode?.status === "unset") difference.unset = true;
  if (sensitive) difference.sensitive = true;
  if (inCode) difference.trace = () => inCode.body.trace(inCode.path);

  if (slot.isIgnored()) return void outcome.ignored.push(difference);
  outcome.differences.push(difference);
  if (cause === "undetermined") outcome.disputes.push({ difference, ...slot.dispute });
}

/** Whether a mark covers the path, or a part of what is under it. */
export function overlapsAny(path: ValuePath, marks: ValuePath[]): boolean {
  return marks.some((mark) => mark.every((step, index) => index >= path.length || step === path[index]));
}
