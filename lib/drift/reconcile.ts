/** Compares a resource for which there is a plan. The plan says what differs, and its kind how to name that. */
import { isBlank } from "../base/json";
import type { DeclaredResource } from "../code/hcl/types";
import type { Attributes } from "./attributes";
import { compareResource, type FieldComparison, type Subject } from "./compare";
import { appliedValues, comparePlanned, fieldName, type PlannedSubject, type ResourcePlan } from "./compare-plan";
import type { Difference } from "./difference";
import type { FieldSet } from "./field";
import { findField } from "./field-values";

/** `live` is what the plan was made against. The subject also holds the parts that were read beside it. */
export function compareWithPlan(subject: Subject, plan: ResourcePlan, live: Attributes, type: string): FieldComparison {
  const { kind } = subject;
  const { own } = plan;
  const state = own?.state ?? plan.state ?? subject.state;
  const sensitivePaths = [...subject.sensitivePaths, ...plan.sensitivePaths];
  const declared = typeof subject.declared === "string" ? undefined : subject.declared;
  const planned: PlannedSubject = { ...plan, state, live, sensitivePaths, declared };
  const generic = comparePlanned(planned);
  const byKind = compareResource({ ...subject, state, sensitivePaths });

  // A finding must have the same field at every depth, so the kind's difference is kept where the plan agrees.
  const kept = byKind.differences.filter((difference) => {
    const agreeing = generic.filter((other) => isSameField(kind, difference, other.difference));
    if (agreeing.some((other) => other.difference.forcesReplacement)) difference.forcesReplacement = true;
    return agreeing.length > 0 || isBeyondPlan(difference, plan, declared);
  });
  const rest = generic.filter((other) => !kept.some((difference) => isSameField(kind, difference, other.difference)));
  for (const { difference } of rest)
    if (findField(kind, difference.field)?.field.sensitive) difference.sensitive = true;
  const differences = [...kept, ...rest.map(({ difference }) => difference)];

  const unignored = own?.unignored ? comparePlanned({ ...planned, ...own.unignored }) : [];
  const named = [...differences, ...byKind.ignored];
  const ignored = [
    ...byKind.ignored.filter(({ field }) => !differences.some((difference) => difference.field === field)),
    ...unignored
      .map(({ difference }) => difference)
      .filter((other) => !named.some((it) => isSameField(kind, it, other))),
  ];
  const roots = differences.map(({ field }) => findField(kind, field)?.field.name ?? field.split(".")[0]!);
  return {
    compared: [...new Set([...byKind.compared, ...(own?.compared ?? heldByPlan(plan, live, declared)), ...roots])],
    differences,
    ignored,
    disputes: [
      ...byKind.disputes.filter(({ difference }) => kept.includes(difference)),
      ...rest.flatMap(({ dispute }) => dispute ?? []),
    ],
    applied: [...byKind.applied, ...appliedValues(planned, type)],
    stale: own ? byKind.stale : [],
    unknown: fieldsByReason(declared ? (own?.standIns ?? []) : []),
  };
}

/** What a kind sees and no plan does: a change that we lack the code to plan for. */
function isBeyondPlan({ field }: Difference, { own }: ResourcePlan, declared?: DeclaredResource): boolean {
  return own !== undefined && (!declared || own.unknownAttributes.includes(field.split(".")[0]!));
}

export function isSameField(kind: FieldSet, named: Difference, other: Pick<Difference, "field">): boolean {
  const { field, key } = findField(kind, named.field) ?? {};
  const isEntryOfMap = key !== undefined && (!field?.take || field.name === "tags");
  const names = !field || isEntryOfMap ? [named.field] : [field.name, ...(field.take ? (field.alsoReads ?? []) : [])];
  return names.some((name) => `${name}.`.startsWith(`${other.field}.`) || other.field.startsWith(`${name}.`));
}

/**
 * Terraform's plan does not say which unset attributes the provider holds to a default and which it leaves to the
 * cloud. So only those count that the code sets, or that are empty.
 */
function heldByPlan({ unknownPaths }: ResourcePlan, live: Attributes, declared?: DeclaredResource): string[] {
  const isUnknown = (name: string): boolean => unknownPaths.some((path) => path.length === 1 && path[0] === name);
  const isSet = (name: string): boolean => !!declared && declared.get([name]).status !== "unset";
  return Object.keys(live).filter((name) => {
    if (["id", "tags_all", "timeouts"].includes(name) || isUnknown(name) || declared?.ignores([name])) return false;
    // A write-only argument is null in every plan.
    return isSet(name) ? !(name.endsWith("_wo") && live[name] === null) : isBlank(live[name]);
  });
}

function fieldsByReason(standIns: NonNullable<ResourcePlan["own"]>["standIns"]): FieldComparison["unknown"] {
  const fields = new Map<string, string[]>();
  for (const { path, reason } of standIns)
    fields.set(reason, [...new Set([...(fields.get(reason) ?? []), fieldName(path)])]);
  return fields;
}
