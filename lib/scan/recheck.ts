/** Tells what became of a change that an earlier scan reported. A report cannot: it holds no value that is in sync. */
import { isObject, type Json } from "../base/json";
import type { Evaluation } from "../code/hcl/types";
import { heldField, type Subject } from "../drift/compare";
import { pathOf } from "../drift/declared";
import type { Field } from "../drift/field";
import { fieldValue, findField, isWhollyClaimed, ruleOf, withoutClaimed } from "../drift/field-values";
import { canonical, type Rule, RULES } from "../drift/rules";
import type { FieldChange } from "../report/types";

/** It holds no value, so it may leave the scan. */
export interface Recheck {
  /**
   * `back` at what was declared then, `unchanged` since, or `changed` again. `claimed` is a part that is still there,
   * and has a resource of its own. Undefined for a secret, whose earlier values were masked.
   */
  cloud?: "back" | "unchanged" | "changed" | "claimed";
  /** Another resource holds the whole field, so this one no longer compares it. */
  isWhollyClaimed?: boolean;
  /** The resources that declare a `claimed` part, and that no apply has put in the state yet. */
  awaitingApply?: string[];
  /** The code says nothing of the field, so the state may be all that it is held to. */
  isUnset: boolean;
  /** It was read, but is unset and has no default, so no scan compares it. */
  isLeftToCloud?: boolean;
  /** `ignore_changes` covers it. */
  isIgnored: boolean;
}

export interface Rechecker {
  /** Undefined for a resource that was not found in the cloud. */
  change(address: string, earlier: FieldChange): Recheck | undefined;
  /** The code may declare this address, as when a `for_each` is unknown. */
  mayBeDeclared(address: string): boolean;
}

export function recheckerOf(
  resources: { result: { address?: string }; subject?: Subject }[],
  evaluation: Evaluation | undefined,
): Rechecker {
  const subjects = new Map(resources.map(({ result, subject }) => [result.address, subject]));
  return {
    change: (address, earlier) => recheck(subjects.get(address), earlier),
    mayBeDeclared: (address) => evaluation?.find(address).status === "unknown",
  };
}

function recheck(subject: Subject | undefined, earlier: FieldChange): Recheck | undefined {
  if (!subject) return undefined;
  const { field, key } = fieldOf(subject, earlier) ?? {};
  const awaitingApply = field && awaitingApplyOf(subject, field, earlier);
  if (field && isWhollyClaimed(field, subject.claims))
    return { cloud: "claimed", isWhollyClaimed: true, awaitingApply, isUnset: true, isIgnored: false };
  const code = typeof subject.declared === "string" ? undefined : subject.declared;
  const path = [...pathOf(field ?? { name: earlier.field }, subject.live), ...(key === undefined ? [] : [key])];
  // A map that lacks a key says that the key should not be there.
  const isEntry = key !== undefined || path[0] === "tags";
  const isRead =
    field !== undefined && !(field.name in subject.unread) && fieldValue(field, subject.live) !== undefined;
  const isPart = subject.parts?.some(({ name }) => name === field?.name);
  return {
    awaitingApply,
    isLeftToCloud: isRead && !isPart && code && !heldField(field, subject.state, code),
    cloud: earlier.sensitive ? undefined : whereIsTheCloud(subject, earlier),
    isUnset: !code || (!isEntry && code.get(path).status === "unset"),
    isIgnored: code?.ignores(path) ?? false,
  };
}

function awaitingApplyOf({ claims }: Subject, field: Field, { added = [] }: FieldChange): string[] {
  const keyOf = field.itemKey ?? canonical;
  const strays = new Set(added.map(keyOf));
  const own = claims.filter(
    (claim) => claim.field === field.name && (claim.items?.some((item) => strays.has(keyOf(item))) ?? true),
  );
  return [...new Set(own.flatMap(({ awaitingApply }) => awaitingApply ?? []))];
}

function fieldOf({ kind, parts = [] }: Subject, { field }: FieldChange): ReturnType<typeof findField> {
  return findField({ fields: [...kind.fields, ...parts] }, field);
}

function whereIsTheCloud(subject: Subject, earlier: FieldChange): Recheck["cloud"] {
  const { rule, whole, own } = liveValue(subject, earlier);
  if (!earlier.added && !earlier.removed)
    return rule.same(earlier.declared, whole) ? "back" : rule.same(earlier.live, whole) ? "unchanged" : "changed";

  const deltaOf = (value: Json) => (rule.delta ?? RULES.policy.delta!)(earlier.declared, value);
  const remains = (value: Json): boolean =>
    (["added", "removed"] as const).some((side) => {
      const now = new Set(deltaOf(value)[side].map(canonical));
      return earlier[side]?.some((item) => now.has(canonical(item)));
    });
  if (remains(own)) return "unchanged";
  if (!earlier.unset && deltaOf(own).added.length > 0) return "changed";
  return remains(whole) ? "claimed" : "back";
}

/** `own` is `whole` without the parts that other resources manage. */
function liveValue(subject: Subject, earlier: FieldChange): { rule: Rule; whole: Json; own: Json } {
  const { live, claims } = subject;
  const { field, key } = fieldOf(subject, earlier) ?? {};
  const plain = (value: Json | undefined) => ({ rule: RULES.json, whole: value ?? null, own: value ?? null });
  if (!field) return plain(valueAt({ ...live, tags: live.tags_all ?? live.tags } as Json, earlier.field));
  const whole = fieldValue(field, live) ?? field.default ?? null;
  if (key !== undefined) return plain(valueAt(whole, key));
  return { rule: ruleOf(field, live), whole, own: withoutClaimed(field, whole, claims, earlier.declared) ?? null };
}

/** Follows a field's name through single blocks. A map's key may itself hold dots. */
function valueAt(value: Json | undefined, name: string): Json | undefined {
  const holder = Array.isArray(value) ? value[0] : value;
  if (!isObject(holder)) return undefined;
  if (Object.hasOwn(holder, name)) return holder[name];
  const step = Object.keys(holder).find((candidate) => name.startsWith(`${candidate}.`));
  return step === undefined ? undefined : valueAt(holder[step], name.slice(step.length + 1));
}
