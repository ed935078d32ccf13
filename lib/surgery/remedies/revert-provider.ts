/** Has a resource's own provider plan a revert: the declared configuration, with all that was not chosen held as it is. */
import { isObject, type Json, type JsonObject } from "../../base/json";
import { isUserError, UserError } from "../../base/user-error";
import { kindOf, providerLimitOn, SAVED_PLAN } from "../../clouds";
import type { Attributes } from "../../drift/attributes";
import { overlapsAny } from "../../drift/compare";
import { fieldName } from "../../drift/compare-plan";
import { withControlled } from "../../drift/controlled";
import { NO_CODE } from "../../drift/declared";
import type { Difference } from "../../drift/difference";
import { isSameField } from "../../drift/reconcile";
import { isEmpty } from "../../drift/rules/canonical";
import { fits } from "../../drift/planned-origin";
import { hasKind } from "../../providers/host/errors";
import { secretTexts } from "../../secrets/mask";
import { attributesAlong, sensitivePaths, withoutWriteOnly } from "../../providers/values/marks";
import { typeOfBlock } from "../../providers/values/value-types";
import { planResource } from "../../readers/provider/plan-resource";
import { plainValues, settableValues } from "../../readers/provider/schema-values";
import type { ComparedResource } from "../../scan/types";
import { type LiveResource, type PlannedUpdate, planUpdate, type StackProviders } from "../plan/stack-providers";
import {
  changesBetween,
  fieldOf,
  holding,
  hasValue,
  isFaint,
  isMerged,
  valueAtPath,
  type ValueChange,
  withoutBlanks,
} from "../plan/value-changes";
import { changedAgain, type ProviderMove, type Update } from "./revert-records";

export interface ProviderRepair extends Update {
  /** The attributes whose new value is known only afterwards. */
  recomputed: string[];
  warnings: string[];
}

/** A resource, and all that an apply of its code would do to it. */
export interface Baseline extends LiveResource {
  resource: ComparedResource;
  providers: StackProviders;
  config: JsonObject;
  pending: ValueChange[];
}

/** Each is one more plan. */
const MAX_COMPANIONS = 8;

class Refusal extends UserError {
  constructor(
    { instance }: LiveResource,
    why: string,
    /** Reverting more of the resource may get past it. */
    readonly isPartial = false,
  ) {
    super(`${instance.address} cannot be changed in place by its provider. ${why}`, "conflict");
  }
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
function ownersOf({ resource, instance }: Baseline, change: ValueChange): Difference[] {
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

/** `spare` may be reverted too, where the chosen ones cannot move without them. */
export async function planRevertWith(
  baseline: Baseline,
  chosen: Difference[],
  spare: Difference[],
): Promise<ProviderRepair> {
  let first: Refusal | undefined;
  const companions = [[], ...spare.slice(0, MAX_COMPANIONS).map((one) => [one]), ...(spare.length > 1 ? [spare] : [])];
  for (const others of companions) {
    try {
      const repair = await attempt(baseline, [...chosen, ...others]);
      const along = others.map(({ field }) => `${field} is reverted too, because it cannot be left as it is alone.`);
      return { ...repair, warnings: [...along, ...repair.warnings] };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (!(first ??= error).isPartial) break;
    }
  }
  throw first!;
}

async function attempt(baseline: Baseline, chosen: Difference[]): Promise<ProviderRepair> {
  const { pending, live } = baseline;
  const isChosen = (change: ValueChange): boolean => {
    const owners = ownersOf(baseline, change);
    return owners.length > 0 && owners.every((owner) => chosen.includes(owner));
  };
  const hashed = chosen.find(({ declaredUnknown, declared }) => declaredUnknown && isHash(declared));
  if (hashed) {
    const why = `The state keeps only a hash of ${hashed.field}, and the code's value is unknown: ${hashed.declaredUnknown}`;
    throw new Refusal(baseline, `${why.replace(/\.$/, "")}. ${SAVED_PLAN}`);
  }
  const held = pending.filter((change) => !isChosen(change));
  const repair = await planHolding(baseline, live, held, pending.filter(isChosen), isChosen);
  const unmet = chosen.find((it) => !repair.moves.some((move) => ownersOf(baseline, move).includes(it)));
  if (unmet) throw new Refusal(baseline, `It plans no change to ${unmet.field} alone. ${SAVED_PLAN}`, true);
  const moves = repair.moves.map((move) => ({
    ...move,
    sensitive: ownersOf(baseline, move).some((it) => it.sensitive),
  }));
  return { ...repair, moves };
}

function isHash(value: Json): boolean {
  return typeof value === "string" && /^([\da-f]{40}|[\da-f]{64})$/.test(value);
}

/** Brings back what `done` changed, and holds all else. Undefined when the cloud has the earlier values. */
export async function planUndoWith(baseline: Baseline, done: Update): Promise<ProviderRepair | undefined> {
  const { schema, live, pending, instance } = baseline;
  const left = done.moves.filter(({ path, from }) => !hasValue(schema, live, path, from));
  // The cloud fills in what a block leaves to it.
  const moved = left.find(({ path, to }) => !hasValue(schema, live, path, to) && !fits(to, valueAtPath(live, path)));
  if (moved) throw changedAgain(instance.address, fieldOf(moved));
  if (left.length === 0) return undefined;
  const doneAt = (change: ValueChange): ProviderMove | undefined =>
    left.find((it) => overlapsAny(change.path, [it.path])) ?? left.find((it) => fieldOf(it) === fieldOf(change));
  const since = changesBetween(schema, done.before, live).filter((change) => !doneAt(change));
  const earlier = holding(live, done.before, left, since);
  const repair = await planHolding(baseline, earlier, [...pending, ...left], [], (change) => !!doneAt(change));
  const wrong = left.find((it) => !repair.moves.some((move) => doneAt(move) === it));
  if (wrong) throw new Refusal(baseline, `It cannot give ${fieldOf(wrong)} its earlier value. Do that by hand.`);
  return { ...repair, moves: repair.moves.map((move) => ({ ...move, sensitive: doneAt(move)!.sensitive })) };
}

/** Plans the code with `source`'s values in place of `held`, and refuses any change that is not wanted. */
async function planHolding(
  baseline: Baseline,
  source: JsonObject,
  held: ValueChange[],
  free: ValueChange[],
  isWanted: (change: ValueChange) => boolean,
): Promise<ProviderRepair> {
  const { schema, instance, open, providers, resource, config: declared } = baseline;
  const configWith = (isBlank: (value: Json) => boolean): JsonObject => {
    const values = withoutBlanks(settableValues(schema, source), typeOfBlock(schema), isBlank);
    return holding(
      declared,
      values,
      held.filter((change) => !isMerged(change)),
      free,
    );
  };
  const whole = configWith(isEmpty);
  const config = sendable(baseline, whole);
  const isDefault = (key: string): boolean =>
    resource.declared?.provider?.get(["default_tags", 0, "tags", key]).status === "known";
  const lacking = held.filter(({ path }) => path[0] === "tags_all" && valueAtPath(source, path) === null);
  const withoutDefaultTags = [...new Set(lacking.map(({ path }) => String(path[1])))].filter(isDefault);
  const found = withoutDefaultTags.length > 0 ? await providers.read(instance, withoutDefaultTags) : baseline;
  if (!found) throw new UserError(`${instance.address} could not be read: it is gone`, "unavailable");
  let planned: PlannedUpdate;
  try {
    const isValid = (tried: JsonObject): Promise<void> => open.provider.validate(instance.type, tried);
    // An update from arguments that contradict each other could do anything. The code's own faults are not ours.
    await isValid(whole).catch(async (error: unknown) => {
      const withoutZeros = configWith((value) => isEmpty(value) || value === 0 || value === false);
      if (!(await succeeds(isValid(withoutZeros))) && (await succeeds(isValid(declared)))) throw error;
    });
    planned = await planUpdate(found, config);
  } catch (error) {
    if (!isUserError(error)) throw error;
    const said = providers.explain(error, instance, secretsIn(baseline));
    if (hasKind(error, "crash") || hasKind(error, "timeout"))
      throw new UserError(said, "unavailable", { cause: error });
    throw new Refusal(baseline, `It refuses this change on its own: ${said} ${SAVED_PLAN}`, true);
  }
  const { plan, changes } = planned;
  const [moves, extras] = [changes.filter(isWanted), changes.filter((change) => !isWanted(change))];
  refuseUnsafe(baseline, planned, extras);
  const recomputed = [...new Set(plan.unknownPaths.map(fieldName))].filter(Boolean).sort();
  const warnings = resentSecrets(baseline, config, moves);
  return { config, withoutDefaultTags, before: found.live, moves, extras, recomputed, warnings };
}

function succeeds(work: Promise<unknown>): Promise<boolean> {
  return work.then(
    () => true,
    (error: unknown) => (hasKind(error, "refused") ? false : Promise.reject(error)),
  );
}

function secretsIn({ resource }: Baseline): string[] {
  return secretTexts(
    resource.differences.filter((it) => it.sensitive).flatMap(({ declared, live }) => [declared, live]),
  );
}

/** A provider sends a write-only value when its version changes, so none is given. One with no version is always sent. */
function sendable(baseline: Baseline, config: JsonObject): JsonObject {
  const { schema } = baseline;
  const unversioned = sensitivePaths(schema, config).find((path) => {
    const holder = valueAtPath(config, path.slice(0, -1));
    const hasVersion = isObject(holder) && holder[`${path.at(-1)}_version`] != null;
    return attributesAlong(schema, path).some(({ writeOnly }) => writeOnly) && !hasVersion;
  });
  if (!unversioned) return withoutWriteOnly(schema, config);
  throw new Refusal(
    baseline,
    `It would write ${fieldName(unversioned)} again, which cannot be read back. ${SAVED_PLAN}`,
  );
}

function refuseUnsafe(baseline: Baseline, { plan, changes }: PlannedUpdate, extras: ValueChange[]): void {
  const { instance, live } = baseline;
  const refuse = (why: string, isPartial = false): never => {
    throw new Refusal(baseline, `${why} ${SAVED_PLAN}`, isPartial);
  };
  const names = (fields: string[]): string => [...new Set(fields)].join(", ");
  if (plan.replacePaths.length > 0)
    refuse(`A change to ${names(plan.replacePaths.map(fieldName))} would destroy it and create it again.`);
  // The newer SDK leaves every computed value unknown, even one that will not change.
  const isIdUnknown = plan.legacyTypeSystem && plan.unknownPaths.some(([name]) => name === "id");
  if (isIdUnknown || changes.some(({ path }) => path[0] === "id"))
    refuse("Its id would change, which only Terraform can write to the state.");
  const unasked = extras.filter((change) => !isBookkeeping(baseline, change));
  if (unasked.length > 0) refuse(`It would also change ${names(unasked.map(fieldOf))}, which was not chosen.`, true);
  const moves = changes.filter((change) => !extras.includes(change));
  const limit = providerLimitOn(
    instance.type,
    moves.map((move) => ({ ...move, field: fieldOf(move) })),
    live,
  );
  if (limit) throw new Refusal(baseline, limit);
}

/** A value that only the provider sets, a blank for a blank, or a default that an import never stored. */
function isBookkeeping({ schema, stored, config }: Baseline, change: ValueChange): boolean {
  const { path, from } = change;
  if (isFaint(change)) return true;
  if (isMerged(change)) return false;
  const attribute = attributesAlong(schema, [...path]).at(-1);
  if (attribute?.computed && !attribute.optional) return true;
  return (
    path.length === 1 &&
    from === null &&
    plainValues(schema, stored.value)[path[0]!] == null &&
    config[path[0]!] == null
  );
}

/** Some APIs take only the whole object, so an update may carry a password that someone has changed since. */
function resentSecrets({ schema }: Baseline, config: JsonObject, moves: ValueChange[]): string[] {
  if (moves.every((move) => /^(tags|labels)\./.test(fieldOf(move)))) return [];
  const names = sensitivePaths(schema, config)
    .filter(
      (path) =>
        !overlapsAny(
          path,
          moves.map((move) => move.path),
        ),
    )
    .map(fieldName);
  if (names.length === 0) return [];
  const list = [...new Set(names)].join(", ");
  return [
    `The provider may send ${list} again, as Terraform would. Suture cannot see a change that the cloud does not show.`,
  ];
}
