import type { JsonObject } from "../../base/json";
import { isUserError, UserError } from "../../base/user-error";
import { kindOf } from "../../clouds";
import type { Attributes } from "../../drift/attributes";
import { withControlled } from "../../drift/controlled";
import { NO_CODE } from "../../drift/declared";
import type { Difference } from "../../drift/difference";
import { isSameField } from "../../drift/reconcile";
import { planResource } from "../../readers/provider/plan-resource";
import { settableValues } from "../../readers/provider/schema-values";
import type { ComparedResource } from "../../scan/types";
import type { LiveResource, StackProviders } from "../plan/stack-providers";
import { changesBetween, fieldOf, type ValueChange } from "../plan/value-changes";

/** A resource, and all that an apply of its code would do to it. */
export interface Baseline extends LiveResource {
  resource: ComparedResource;
  providers: StackProviders;
  config: JsonObject;
  pending: ValueChange[];
}

export async function baselineOf(
  found: LiveResource,
  resource: ComparedResource,
  providers: StackProviders,
): Promise<Baseline> {
  const { open, schema, live } = found;
  const { plan } = await planResource({ ...found, ...open, declared: resource.declared ?? NO_CODE }).catch((cause) => {
    if (!isUserError(cause)) throw cause;
    throw new UserError(providers.explain(cause, found.instance), "unavailable", { cause });
  });
  const sparing = (values: Attributes): JsonObject => withControlled(values, resource.plan?.controlled) as JsonObject;
  const pending = changesBetween(schema, live, sparing(plan.planned), plan.unknownPaths);
  return { ...found, resource, providers, config: settableValues(schema, sparing(plan.own!.config)), pending };
}

/** The differences that a change belongs to. A kind may name them otherwise than the provider does. */
export function ownersOf({ resource, instance }: Baseline, change: ValueChange): Difference[] {
  const field = fieldOf(change);
  const exact = resource.differences.filter((difference) => difference.field === field);
  const kind = kindOf(instance.type) ?? { fields: [] };
  return exact.length > 0 ? exact : resource.differences.filter((it) => isSameField(kind, it, { field }));
}

/** Whether an apply of the code would settle this difference, and take nothing that other resources own with it. */
export function isPlanned(baseline: Baseline, difference: Difference): boolean {
  const root = difference.field.split(".")[0]!;
  const isShared = baseline.resource.subject?.claims.some(
    ({ field }) => field === difference.field && baseline.pending.some((change) => fieldOf(change) === field),
  );
  if (isShared || (difference.stray && difference.unset) || baseline.open.unknownAttributes.includes(root))
    return false;
  return baseline.pending.some((change) => ownersOf(baseline, change).includes(difference));
}
