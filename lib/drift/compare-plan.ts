/** The three-way comparison for a type that we know nothing about, from what Terraform plans to change. */
import { isObject, type Json } from "../base/json";
import type { Declared, DeclaredBody, DeclaredResource, ValuePath } from "../code/hcl/types";
import { isSecretAttribute } from "../secrets/secret-names";
import type { Attributes } from "./attributes";
import { type Dispute, type Outcome, overlapsAny } from "./compare";
import type { Difference } from "./difference";
import { canonical, type Rule, RULES } from "./rules";
import { isEmpty } from "./rules/canonical";

export interface PlannedSubject {
  state: Attributes;
  live: Attributes;
  /** What the plan would make of it. */
  planned: Attributes;
  unknownPaths: ValuePath[];
  sensitivePaths: ValuePath[];
  /** Set when it is replaced: every other attribute then starts afresh, and its planned value says little. */
  replacePaths?: ValuePath[];
  declared?: DeclaredResource;
}

export interface PlannedDifference {
  /** The top-level attribute. */
  root: string;
  difference: Difference;
  dispute?: Dispute;
}

type Value = Json | undefined;

export function comparePlanned(subject: PlannedSubject): PlannedDifference[] {
  const found: PlannedDifference[] = [];

  function walk(path: ValuePath, planned: Value, state: Value, live: Value): void {
    if (subject.unknownPaths.some((mark) => mark.length <= path.length && overlapsAny(path, [mark]))) return;
    if (RULES.exact.same(planned, live)) return;
    const steps = stepsInto([planned, state, live]);
    if (steps) {
      for (const step of steps) walk([...path, step], child(planned, step), child(state, step), child(live, step));
      return;
    }
    const rule = ruleFor(planned, live);
    if (rule.same(planned, live) || overlapsAny(path, subject.unknownPaths)) return;
    if (subject.replacePaths && !overlapsAny(path, subject.replacePaths) && rule.same(state, live)) return;
    found.push(describe(subject, path, rule, { declared: planned ?? null, state: state ?? null, live: live ?? null }));
  }

  const [planned, state, live] = valuesOf(subject);
  walk([], planned, state, live);
  return found;
}

/** The planned values that the state already holds, under the names that a difference would have. */
export function appliedValues(subject: PlannedSubject, type: string): Outcome["applied"] {
  function walk(path: ValuePath, planned: Value, state: Value): Outcome["applied"] {
    const steps = stepsInto([planned, state]);
    if (steps) return steps.flatMap((step) => walk([...path, step], child(planned, step), child(state, step)));
    if (planned == null || !RULES.exact.same(planned, state)) return [];
    const sensitive = overlapsAny(path, subject.sensitivePaths) || isSecretAttribute(type, path);
    return [{ field: fieldName(path), value: planned, sensitive }];
  }
  const [planned, state] = valuesOf(subject);
  return walk([], planned, state);
}

/** With default tags, `tags_all` is the whole truth, and the sweep calls it `tags`. */
function valuesOf({ planned, state, live, unknownPaths }: PlannedSubject): Json[] {
  const isMerged = isObject(planned.tags_all) && !unknownPaths.some(([root]) => root === "tags_all");
  return [planned, state, live].map(
    ({ tags_all, timeouts: _, ...rest }) => (isMerged ? { ...rest, tags: tags_all } : rest) as Json,
  );
}

function fieldName(path: ValuePath): string {
  return path.filter((step) => typeof step === "string").join(".");
}

/** The keys of objects, or the one index of single blocks. Longer lists have no place-by-place meaning. */
function stepsInto(values: Value[]): (string | number)[] | undefined {
  const present = values.filter((value) => !isEmpty(value));
  if (present.every(isObject)) return [...new Set(present.flatMap((value) => Object.keys(value)))];
  return present.every((value) => Array.isArray(value) && value.length === 1 && isObject(value[0])) ? [0] : undefined;
}

function child(value: Value, step: string | number): Value {
  return typeof value === "object" && value !== null && Object.hasOwn(value, step)
    ? (value as Attributes)[step]
    : undefined;
}

function ruleFor(planned: Value, live: Value): Rule {
  const values = [planned, live].filter((value) => !isEmpty(value));
  if (values.every(Array.isArray)) return RULES.set.same(planned, live) ? RULES.exact : RULES.set;
  if (!values.every((value) => typeof value === "string" && /^\s*[{[]/.test(value))) return RULES.exact;
  return values.every((value) => String(value).includes('"Statement"')) ? RULES.policy : RULES.json;
}

function describe(
  { declared: resource, sensitivePaths }: PlannedSubject,
  path: ValuePath,
  rule: Rule,
  values: Pick<Difference, "declared" | "state" | "live">,
): PlannedDifference {
  const { declared, state, live } = values;
  const cause = rule.same(declared, state) ? "cloud" : rule.same(state, live) ? "undetermined" : "conflict";
  const difference: Difference = { field: fieldName(path), ...values, cause, ...rule.delta?.(declared, live) };
  const now = resource && supplier(resource, path);
  if (now?.value.sensitive || overlapsAny(path, sensitivePaths)) difference.sensitive = true;
  const root = String(path[0]);
  if (!now) return { root, difference };

  if (now.value.status === "unset") difference.unset = true;
  // The plan may have been given variables that we were not. The literal that we would show is then not its source.
  const agrees =
    now.value.status === "unset" || (now.value.status === "known" && fits(now.value.value, declared, rule));
  difference.trace = () => {
    const trace = now.body.trace(now.path);
    return agrees ? trace : { source: trace.source, origins: [], trail: trace.trail.slice(0, 1) };
  };
  if (cause !== "undetermined" || !agrees) return { root, difference };

  const asksForState = (earlier: DeclaredResource): boolean | undefined => {
    const then = supplier(earlier, path).value;
    if (then.status === "unknown") return undefined;
    if (spelling(then) === spelling(now.value)) return false;
    if (then.status === "unset") return isEmpty(state) || undefined;
    // The provider fills in blocks, so one that does not fit may still be what the state holds.
    return fits(then.value, state, rule) || (typeof then.value === "object" ? undefined : false);
  };
  return { root, difference, dispute: { difference, asksForState } };
}

function supplier(
  resource: DeclaredResource,
  path: ValuePath,
): { body: DeclaredBody; path: ValuePath; value: Declared } {
  const own = { body: resource, path, value: resource.get(path) };
  if (own.value.status !== "unset" || path[0] !== "tags" || !resource.provider) return own;
  const inherited = ["default_tags", 0, ...path];
  const value = resource.provider.get(inherited);
  return value.status === "unset" ? own : { body: resource.provider, path: inherited, value };
}

function spelling(declared: Declared): string {
  return declared.status === "known" ? canonical(declared.value) : declared.status;
}

/** Whether `actual` holds all that the code wrote, whatever the provider added to its blocks. */
function fits(written: Value, actual: Value, rule: Rule = RULES.exact): boolean {
  if (rule.same(written, actual)) return true;
  if (Array.isArray(written) && Array.isArray(actual)) {
    return written.length === actual.length && written.every((item) => actual.some((other) => fits(item, other)));
  }
  return (
    isObject(written) && Object.entries(written).every(([key, item]) => item === null || fits(item, child(actual, key)))
  );
}
