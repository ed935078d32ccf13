/** Has a provider plan the declared configuration with some values held as they are, and refuses an unsafe plan. */
import { isBlank, isObject, type Json, type JsonObject } from "../../base/json";
import { isUserError, UserError } from "../../base/user-error";
import { providerLimitOn, SAVED_PLAN } from "../../clouds";
import { overlapsAny } from "../../drift/compare";
import { fieldName } from "../../drift/compare-plan";
import { hasKind } from "../../providers/host/errors";
import { attributesAlong, sensitivePaths, withoutWriteOnly } from "../../providers/values/marks";
import { typeOfBlock } from "../../providers/values/value-types";
import { plainValues, settableValues } from "../../readers/provider/schema-values";
import { secretTexts } from "../../secrets/mask";
import { type LiveResource, type PlannedUpdate, planUpdate } from "../plan/stack-providers";
import {
  fieldOf,
  holding,
  isFaint,
  isMerged,
  valueAtPath,
  type ValueChange,
  withoutBlanks,
} from "../plan/value-changes";
import type { Baseline } from "./revert-baseline";
import type { Update } from "./revert-records";

export interface ProviderRepair extends Update {
  /** The attributes whose new value is known only afterwards. */
  recomputed: string[];
  warnings: string[];
}

export class Refusal extends UserError {
  constructor(
    { instance }: LiveResource,
    why: string,
    /** Reverting more of the resource may get past it. */
    readonly isPartial = false,
  ) {
    super(`${instance.address} cannot be changed in place by its provider. ${why}`, "conflict");
  }
}

/** Plans the code with `source`'s values in place of `held`, and refuses any change that is not wanted. */
export async function planHolding(
  baseline: Baseline,
  source: JsonObject,
  held: ValueChange[],
  free: ValueChange[],
  isWanted: (change: ValueChange) => boolean,
): Promise<ProviderRepair> {
  const { schema, instance, open, providers, resource, config: declared } = baseline;
  const configWith = (isDropped: (value: Json) => boolean): JsonObject => {
    const values = withoutBlanks(settableValues(schema, source), typeOfBlock(schema), isDropped);
    return holding(
      declared,
      values,
      held.filter((change) => !isMerged(change)),
      free,
    );
  };
  const whole = configWith(isBlank);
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
      const withoutZeros = configWith((value) => isBlank(value) || value === 0 || value === false);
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
  const warnings = [...resentSecrets(baseline, config, moves), ...(plan.legacyTypeSystem ? resentItems(baseline) : [])];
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

/** The older SDK rebuilds a list from its own schema, as with a sidecar among a deployment's containers. */
function resentItems({ resource }: Baseline): string[] {
  const added = (resource.plan?.controlled ?? []).filter(({ addedAt }) => addedAt);
  return [...new Set(added.map(({ path }) => fieldName(path)))].map(
    (list) =>
      `What a controller added to ${list} is kept, but the provider may write it again, with its own defaults and without the settings that it does not know.`,
  );
}
