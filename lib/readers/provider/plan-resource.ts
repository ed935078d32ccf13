/** Has the provider plan one resource against what it has just read. Planning changes nothing. */
import { isDeepStrictEqual } from "node:util";
import { isBlank, type JsonObject } from "../../base/json";
import { isUserError } from "../../base/user-error";
import type { DeclaredResource, ValuePath } from "../../code/hcl/types";
import type { OwnPlan, ResourcePlan } from "../../drift/compare-plan";
import { withIgnored } from "../../drift/declared";
import { RULES } from "../../drift/rules";
import type { HostedProvider, ProviderObject, ProviderPlan, ResourceSchema } from "../../providers/types";
import { sensitivePaths } from "../../providers/values/marks";
import { declaredConfig, type DeclaredConfig } from "./declared-config";
import { respelled } from "./respell";
import { rejectMasked } from "./secrets";
import { plainPlan, plainValues, settableValues, typedLike, uncomputedValues } from "./schema-values";

export interface PlanInputs {
  provider: HostedProvider;
  schema: ResourceSchema;
  /** The state's object, upgraded. */
  stored: ProviderObject;
  current: ProviderObject;
  /** The resource in the code, or the reason that it is not at hand. */
  declared: DeclaredResource | string;
  /** The attributes that depend on a provider setting that is unknown. */
  unknownAttributes: string[];
  signal?: AbortSignal;
}

const NEVER_COMPARED = ["id", "tags_all", "timeouts"];

export async function planResource(inputs: PlanInputs): Promise<{ live: JsonObject; plan: ResourcePlan }> {
  const { schema, stored, current, declared, unknownAttributes } = inputs;
  const [state, live] = [plainValues(schema, stored.value), plainValues(schema, current.value)];
  const resource = typeof declared === "string" ? undefined : declared;
  const { config, standIns } = resource ? configOf(resource, schema, state) : await configOfState(inputs, state, live);
  const ignoring = (value: JsonObject, prior: JsonObject): JsonObject =>
    resource ? (withIgnored(value, prior, resource) as JsonObject) : value;
  const spared = settableValues(schema, ignoring(config, live));
  const answer = await planAgainst(inputs, current, spared);
  // An older provider may change an ignored value all the same, and Terraform takes that back too.
  const planned = await respelled(schema, ignoring(answer.planned, live), live, async (name, value) => {
    const trial = await ifPossible(planAgainst(inputs, current, settableValues(schema, { ...spared, [name]: value })));
    return trial?.planned[name];
  });
  const isHeeded = (path: ValuePath): boolean => !resource?.ignores(path);
  const [unknownPaths, replacePaths] = [answer.unknownPaths.filter(isHeeded), answer.replacePaths.filter(isHeeded)];
  const isChanged = unknownPaths.length > 0 || !RULES.exact.same(planned, live);

  const own: OwnPlan = {
    config: spared,
    state,
    live,
    standIns: standIns.filter(({ path }) => isHeeded(path)),
    unknownAttributes,
    compared: comparedNames(inputs, spared, live),
  };
  if (isChanged && !isDeepStrictEqual(state, live)) {
    const fromState = await ifPossible(planAgainst(inputs, stored, settableValues(schema, ignoring(config, state))));
    own.fromState = fromState?.planned;
  }
  if (!RULES.exact.same(spared, config)) {
    const unignored = await ifPossible(planAgainst(inputs, current, config));
    own.unignored = unignored && { planned: unignored.planned, unknownPaths: unignored.unknownPaths };
  }
  // With a guess in the configuration, a change that shows in no known value says nothing of the real plan.
  const isSure = isChanged && standIns.length + unknownAttributes.length === 0;
  const action = !isSure ? undefined : replacePaths.length > 0 ? "replace" : "update";
  const marked = [state, live, planned].flatMap((value) => sensitivePaths(schema, value));
  return { live, plan: { planned, unknownPaths, replacePaths, sensitivePaths: marked, action, own } };
}

async function planAgainst(inputs: PlanInputs, prior: ProviderObject, config: JsonObject): Promise<ProviderPlan> {
  const { provider, schema, signal } = inputs;
  const answer = await provider
    .plan(prior, typedLike(schema, config, prior.value), signal)
    .catch(rejectMasked(schema, prior.value, config));
  return plainPlan(schema, answer, prior.value);
}

/** For a plan that only adds detail. */
function ifPossible(plan: Promise<ProviderPlan>): Promise<ProviderPlan | undefined> {
  return plan.catch((error: unknown) => (isUserError(error) ? undefined : Promise.reject(error)));
}

function configOf(resource: DeclaredResource, schema: ResourceSchema, state: JsonObject): DeclaredConfig {
  const { config, standIns } = declaredConfig(resource, settableValues(schema, state));
  const isWriteOnly = ({ path: [name] }: OwnPlan["standIns"][number]) => schema.attributes[name!]?.writeOnly;
  // No state holds a write-only value, but a provider plans differently when one is given.
  for (const { path } of standIns.filter(isWriteOnly))
    if (schema.attributes[path[0]!]!.type === "string") config[path[0]!] = "unknown";
  return { config: settableValues(schema, config), standIns: standIns.filter((standIn) => !isWriteOnly(standIn)) };
}

/** With no code, the state stands in for all that the provider does not leave to the cloud. */
async function configOfState(inputs: PlanInputs, state: JsonObject, live: JsonObject): Promise<DeclaredConfig> {
  const { schema, current } = inputs;
  const whole: JsonObject = { ...uncomputedValues(schema, state), ...(state.region ? { region: state.region } : {}) };
  const without = (names: string[]): JsonObject =>
    Object.fromEntries(Object.entries(whole).filter(([name]) => !names.includes(name)));
  // A schema does not say which blocks are left to the cloud, but a plan without them keeps those.
  const optional = Object.keys(schema.blocks).filter((name) => !schema.blocks[name]!.minItems && !isBlank(live[name]));
  const trial = optional.length > 0 ? await ifPossible(planAgainst(inputs, current, without(optional))) : undefined;
  const leftToCloud = optional.filter((name) => trial && !isBlank(trial.planned[name]));
  const config = settableValues(schema, without(leftToCloud));
  return { config, standIns: [{ path: [], reason: String(inputs.declared) }] };
}

/** What the code sets, and what the provider holds to a default. An unset block counts only while it is empty. */
function comparedNames(
  { schema, declared, unknownAttributes }: PlanInputs,
  config: JsonObject,
  live: JsonObject,
): string[] {
  return [...Object.keys(schema.attributes), ...Object.keys(schema.blocks)].filter((name) => {
    const attribute = schema.attributes[name];
    if (NEVER_COMPARED.includes(name) || attribute?.writeOnly) return false;
    if (typeof declared !== "string" && declared.ignores([name])) return false;
    if (!isBlank(config[name])) return true;
    if (unknownAttributes.includes(name)) return false;
    return attribute ? !attribute.computed || config[name] != null : isBlank(live[name]);
  });
}
