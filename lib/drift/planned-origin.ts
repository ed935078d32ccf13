/** Ties a planned difference to the code: the line that supplies its value, and what earlier code said of it. */
import { childOf, isBlank, isObject, type Json } from "../base/json";
import type { Declared, DeclaredBody, DeclaredResource, ValuePath } from "../code/hcl/types";
import type { Dispute } from "./compare";
import type { Difference } from "./difference";
import { canonical, type Rule, RULES } from "./rules";

type Value = Json | undefined;

/** Completes the difference, and returns its dispute if history has to settle its cause. */
export function addOrigin(
  difference: Difference,
  resource: DeclaredResource,
  path: ValuePath,
  rule: Pick<Rule, "same">,
  /** The plan was made from our own evaluation. */
  isOurOwn: boolean,
): Dispute | undefined {
  const { declared, state, cause } = difference;
  const now = supplier(resource, path);
  if (now.value.sensitive) difference.sensitive = true;
  if (now.value.status === "unset") difference.unset = true;
  // The plan may have been given variables that we were not. The literal that we would show is then not its source.
  const agrees =
    isOurOwn || now.value.status === "unset" || (now.value.status === "known" && fits(now.value.value, declared, rule));
  difference.trace = () => {
    const trace = now.body.trace(now.path);
    return agrees ? trace : { source: trace.source, origins: [], trail: trace.trail.slice(0, 1) };
  };
  if (cause !== "undetermined" || !agrees) return undefined;

  const asksForState = (earlier: DeclaredResource): boolean | undefined => {
    const then = supplier(earlier, path).value;
    if (then.status === "unknown") return undefined;
    if (spelling(then) === spelling(now.value)) return false;
    if (then.status === "unset") return isBlank(state) || undefined;
    // The provider fills in blocks, so one that does not fit may still be what the state holds.
    return fits(then.value, state, rule) || (typeof then.value === "object" ? undefined : false);
  };
  return { difference, asksForState };
}

function supplier(
  resource: DeclaredResource,
  path: ValuePath,
): { body: DeclaredBody; path: ValuePath; value: Declared } {
  const own = { body: resource, path, value: resource.get(path) };
  const inherited = defaultOf(path);
  if (own.value.status !== "unset" || !inherited || !resource.provider) return own;
  const value = resource.provider.get(inherited);
  return value.status === "unset" ? own : { body: resource.provider, path: inherited, value };
}

/** Where the provider's block may give a default for a tag or a label. */
function defaultOf(path: ValuePath): ValuePath | undefined {
  if (path[0] === "tags") return ["default_tags", 0, ...path];
  return path.at(-2) === "terraform_labels" ? ["default_labels", path.at(-1)!] : undefined;
}

function spelling(declared: Declared): string {
  return declared.status === "known" ? canonical(declared.value) : declared.status;
}

/** Whether `actual` holds all that the code wrote, whatever the provider added to its blocks. */
export function fits(written: Value, actual: Value, rule: Pick<Rule, "same"> = RULES.exact): boolean {
  if (rule.same(written, actual)) return true;
  if (Array.isArray(written) && Array.isArray(actual)) {
    return written.length === actual.length && written.every((item) => actual.some((other) => fits(item, other)));
  }
  return (
    isObject(written) &&
    Object.entries(written).every(([key, item]) => item === null || fits(item, childOf(actual, key)))
  );
}
