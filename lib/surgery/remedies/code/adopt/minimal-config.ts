/** Finds the least code with which Terraform imports a resource and changes nothing. The provider decides each step. */
import { isBlank, isObject, type Json, type JsonObject } from "../../../../base/json";
import { UserError } from "../../../../base/user-error";
import { importRuleOf } from "../../../../clouds";
import { encodeJson } from "../../../../code/hcl/eval/functions/json";
import { fromJson } from "../../../../code/hcl/eval/values/value";
import type { ValuePath } from "../../../../code/hcl/types";
import { at, record } from "../../../../drift/attributes";
import { canonical } from "../../../../drift/rules";
import { refusalOf, unlessRefused } from "../../../../providers/host/errors";
import type { HostedProvider, ImportKey, ProviderObject, ResourceSchema } from "../../../../providers/types";
import { equalValues } from "../../../../providers/values/equal";
import { childType, typeOfBlock } from "../../../../providers/values/value-types";
import { plainValues, settableValues } from "../../../../readers/provider/schema-values";
import { MERGED } from "../../../plan/value-changes";
import { withDefaultTags } from "../proof/default-tags";
import { parseDocument } from "../write/live-value";
import { STAND_IN, withoutSecretValues } from "./secrets";
import { type Setting, Settings } from "./settings";

/** A resource as its provider read it, in clear text. */
export interface Imported {
  schema: ResourceSchema;
  object: ProviderObject;
  live: JsonObject;
}

export interface MinimalConfig {
  /** It holds no secret. */
  config: JsonObject;
  /** For `ignore_changes`, because their values are secret. */
  secret: ValuePath[];
  /** For `ignore_changes`, because the provider would plan a change whatever the code said. */
  unkept: string[];
  /** The arguments whose value is `STAND_IN`. */
  standIns: string[];
  /** Documents that `jsonencode` would respell, which the provider takes for a change. */
  verbatim: string[];
  /** The provider's default tags or labels that it lacks. */
  gainedTags: string[];
}

export interface ConfigOptions {
  /** Texts that must not be written. */
  secrets: string[];
  /** Arguments that other resources manage. */
  omit?: string[];
  /** Written whatever the provider's default is. */
  given?: JsonObject;
}

const NEVER_WRITTEN = ["id", "tags_all", "timeouts"];

/** Undefined when there is no such resource. */
export async function importResource(
  provider: HostedProvider,
  type: string,
  key: ImportKey,
): Promise<Imported | undefined> {
  const stub = await provider.import(type, key);
  const object = stub && (await provider.read(stub));
  const schema = (await provider.schema(type))!;
  return object && { schema, object, live: plainValues(schema, object.value) };
}

/** Rejects with a `UserError` when no code gives an empty plan. */
export async function minimalConfig(
  provider: HostedProvider,
  { schema, object, live }: Imported,
  { secrets, omit = [], given = {} }: ConfigOptions,
): Promise<MinimalConfig> {
  const { type } = object;
  const rule = importRuleOf(type);
  const unwritten = [...NEVER_WRITTEN, ...omit, ...(rule.omit?.(live) ?? []), ...Object.keys(given)];
  const settable = settableValues(schema, live);
  const wanted = Object.entries(settable).filter(([name]) => {
    const { deprecated, computed } = schema.attributes[name] ?? {};
    return !unwritten.includes(name) && !(deprecated && computed);
  });
  const { values, hidden } = withoutSecretValues(type, schema, Object.fromEntries(wanted), secrets);
  const lacking = Object.keys(schema.attributes).filter(
    (name) => schema.attributes[name]!.required && live[name] === null,
  );
  const needed = [...lacking, ...(rule.standIns?.(live) ?? [])];
  const fixed = { ...given, ...Object.fromEntries(needed.map((name) => [name, STAND_IN])) };
  const secret = hidden.filter(([name]) => !(needed.includes(String(name)) && isBlank(live[name!])));
  const unkept = needed.filter((name) => !secret.some((path) => path[0] === name));

  const settings = new Settings(schema, values);
  const optional = settings.all.filter(({ isRequired }) => !isRequired);
  const defaultOf = ({ names }: Setting): Json | undefined => rule.defaults?.[names.join(".")];
  const isCloudDefault = (one: Setting): boolean =>
    defaultOf(one) === undefined ? one.isFaint : canonical(defaultOf(one)) === canonical(one.value);
  let without: ReadonlySet<Setting> = new Set(optional.filter(isCloudDefault));
  const configOf = (left: ReadonlySet<Setting>): JsonObject => ({ ...settings.config(left), ...fixed });
  const toggled = (some: Setting[]): Set<Setting> =>
    new Set(settings.all.filter((one) => without.has(one) !== some.includes(one)));

  const ignoring = (config: JsonObject): JsonObject => {
    const result = { ...config };
    for (const [name, key] of [...secret, ...unkept.map((one) => [one])] as string[][])
      result[name!] = key ? { ...record(result[name!]), [key]: record(live[name!])[key]! } : settable[name!]!;
    return result;
  };
  const prior = await withDefaultTags(provider, object, ignoring(configOf(without)));

  /** The arguments that an apply would change. */
  async function changesOf(config: JsonObject): Promise<string[]> {
    const { planned, unknownPaths, legacyTypeSystem } = await provider.plan(prior, ignoring(config));
    const isIgnored = (name: string): boolean =>
      legacyTypeSystem && (unkept.includes(name) || secret.some((path) => path.join() === name));
    return Object.keys(planned).filter(
      (name) =>
        !isIgnored(name) &&
        (unknownPaths.some((path) => path[0] === name) ||
          !equalValues(prior.value[name] ?? null, planned[name]!, childType(typeOfBlock(schema), name)!)),
    );
  }
  const complaintsOf = (config: JsonObject): Promise<string[]> =>
    provider.validate(type, config).then(
      () => [],
      (error: unknown) => refusalOf(error).split("\n"),
    );
  const changesNoMore = async (config: JsonObject, changes: string[]): Promise<boolean> =>
    (await unlessRefused(changesOf(config)))?.every((name) => changes.includes(name)) ?? false;

  // An argument whose default is not `false` or `0` shows as a change, and gets its value back.
  const moved = await changesOf(configOf(without));
  const restored = [...without].filter(({ names }) => moved.includes(names[0]!));
  without = toggled(restored);
  unkept.push(...(await changesOf(configOf(without))).filter((name) => isUnkept(schema, name, live)));
  let changes = await changesOf(configOf(without));
  for (const one of restored) if (await changesNoMore(configOf(toggled([one])), changes)) without = toggled([one]);

  // Of two arguments that conflict, the one that the cloud derives from the other goes.
  for (let complaints = await complaintsOf(configOf(without)); complaints.length > 0;) {
    const words = new Set(complaints.join(" ").split(/\W+/));
    const suspects = optional
      .filter(({ names }) => words.has(names.at(-1)!))
      .sort((a, b) => Number(b.isComputed) - Number(a.isComputed) || b.names.join().length - a.names.join().length);
    const before = complaints;
    for (const one of suspects) {
      const config = configOf(toggled([one]));
      const left = await complaintsOf(config);
      if (left.length >= complaints.length || !(await changesNoMore(config, changes))) continue;
      [without, complaints] = [toggled([one]), left];
    }
    if (complaints !== before) continue;
    if (secret.length === 0) throw new UserError(`The provider rejects what it read. ${complaints.join(" ")}`);
    const names = secret.map((path) => path.join(".")).join(", ");
    throw new UserError(`Its ${names} may hold a secret, which Suture never writes, and the provider needs a value.`);
  }

  // A plan for a new resource shows the provider's defaults. What it leaves unknown is the cloud's choice, and stays.
  const asNew = async (config: JsonObject): Promise<string | undefined> => {
    const plan = await unlessRefused(provider.planNew(type, config));
    return plan && canonical([plan.planned, plan.unknownPaths.map(String).sort()]);
  };
  const whole = await asNew(configOf(without));
  const isDroppable = async (one: Setting): Promise<boolean> => {
    const config = configOf(toggled([one]));
    // A block whose arguments are all gone says nothing, unless the plan shows otherwise.
    const isDefault = one.isBlock
      ? isHollow(at(configOf(without), one.names.join(".")))
      : whole === undefined
        ? !one.isComputed
        : (await asNew(config)) === whole;
    return isDefault && (await changesNoMore(config, changes)) && (await complaintsOf(config)).length === 0;
  };
  for (const one of optional.toReversed()) if (!without.has(one) && (await isDroppable(one))) without = toggled([one]);

  const config = configOf(without);
  changes = await changesOf(config);
  if (changes.length > 0) throw new UserError(`After an import, Terraform would change its ${changes.join(", ")}.`);
  const verbatim: string[] = [];
  for (const [name, value] of Object.entries(config)) {
    const document = parseDocument(value);
    if (document && !(await changesNoMore({ ...config, [name]: encodeJson(fromJson(document)) }, [])))
      verbatim.push(name);
  }
  return {
    config,
    secret,
    unkept,
    standIns: Object.keys(config).filter((name) => JSON.stringify(config[name]).includes(STAND_IN)),
    verbatim,
    gainedTags: Object.keys(MERGED).flatMap((name) =>
      Object.keys(record(prior.value[name])).filter((key) => !(key in record(live[name]))),
    ),
  };
}

/** The provider read no value that the code could hold, or a document in a spelling that it never plans. */
function isUnkept({ attributes }: ResourceSchema, name: string, live: JsonObject): boolean {
  const { optional, computed } = attributes[name] ?? {};
  if (parseDocument(live[name] ?? null)) return true;
  return Boolean(optional && !computed) && (live[name] === null || live[name] === "") && name !== "tags";
}

function isHollow(value: Json | undefined): boolean {
  return Array.isArray(value) ? value.every(isHollow) : isObject(value) && isBlank(value);
}
