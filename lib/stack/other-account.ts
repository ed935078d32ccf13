/** The provider block that an account of another provider stands for. Nothing in it comes from a repository. */
import { childOf, isObject, type Json, type JsonObject } from "../base/json";
import { isUserError, UserError } from "../base/user-error";
import type { Access, Account, ConfigOf } from "../clouds";
import { isPlaceSetting, placeIn, type SecretSettings } from "../clouds/other/account";
import type { BlockSchema } from "../providers/types";
import { convertConfig } from "../providers/values/convert";
import { type SettingField, settingFields } from "./other-account-fields";
import { otherProvider } from "./other-provider-table";

/** It names no value, since the value may be a secret. */
export class SettingError extends UserError {
  constructor(
    /** Into the settings. */
    readonly path: string[],
    readonly isSecret: boolean,
    message: string,
  ) {
    super(message);
  }
}

export interface AccountSettings {
  settings: JsonObject;
  /** Laid over `settings`. */
  secretSettings: JsonObject;
  /** Both together, with every argument and block of the schema. */
  whole: JsonObject;
}

/**
 * Throws a `SettingError` for what this version of the provider would not take. A setting that it lacks is never just
 * dropped: without its address, the credentials would go to the provider's default one.
 */
export function accountSettings(
  account: Account,
  access: Access,
  version: string,
  schema: BlockSchema,
): AccountSettings {
  const config = account.config as ConfigOf<"other">;
  const fields = settingFields(config.source, schema);
  const given = access === "read" ? config.read.settings : writeSettings(config, fields);
  const label = `${config.source} ${version}`;
  const plain = readBlock(fields, given, { label, isSecret: false, path: [] });
  const secretSettings = readBlock(fields, secretsFor(account, access), {
    label,
    isSecret: true,
    path: [],
  });
  const settings = { ...withRequiredBlocks(fields, plain), ...otherProvider(config.source).forced?.(version, plain) };
  const together = merged(settings, secretSettings);
  requireAll(fields, together, []);
  try {
    return { settings, secretSettings, whole: convertConfig(schema, together, "drop") };
  } catch (error) {
    throw isUserError(error) ? new SettingError([], false, error.message) : error;
  }
}

/** Reverts take the scans' plain arguments unless they set their own. Most blocks sign in, so they are not shared. */
function writeSettings({ read, write }: ConfigOf<"other">, fields: SettingField[]): JsonObject {
  const own = write?.settings ?? {};
  const place = placeIn(read.settings);
  const moved = Object.entries(placeIn(own)).find(([name, value]) => place[name] !== value)?.[0];
  if (moved) throw new SettingError([moved], false, `Reverts use the ${moved} of scans. Set it only there.`);
  const isShared = (name: string): boolean =>
    saysWhere(name) || fields.find((field) => field.name === name)?.kind !== "block";
  return { ...Object.fromEntries(Object.entries(read.settings).filter(([name]) => isShared(name))), ...own };
}

/** Reverts share only a secret address. Without it, their credentials would go to the provider's default one. */
function secretsFor({ secrets }: Account, access: Access): SecretSettings {
  const shared = Object.entries(secrets?.read?.settings ?? {}).filter(([name]) => saysWhere(name));
  return { ...Object.fromEntries(shared), ...secrets?.[access]?.settings };
}

/** A block is often named in the plural, as `endpoints` is. */
function saysWhere(name: string): boolean {
  return isPlaceSetting(name.replace(/(?<!s)s$/, ""));
}

interface Reading {
  label: string;
  isSecret: boolean;
  path: string[];
}

function readBlock(fields: SettingField[], given: JsonObject | SecretSettings, reading: Reading): JsonObject {
  const entries = Object.entries(given).flatMap(([name, value]): [string, Json][] => {
    if (value === undefined || value === null) return [];
    const path = [...reading.path, name];
    const refuse = (problem: string): never => {
      throw new SettingError(path, reading.isSecret, `${path.join(".")} ${problem}.`);
    };
    const field =
      fields.find((it) => it.name === name) ?? refuse(`is not a setting that Suture can give ${reading.label}`);
    if (field.kind !== "block") return [[name, readValue(field, value as Json, refuse)]];
    if (!isObject(value)) return refuse("is a block. Give one, as a map of its settings");
    return [[name, readBlock(field.fields, value, { ...reading, path })]];
  });
  return Object.fromEntries(entries);
}

function readValue({ kind }: SettingField, value: Json, refuse: (problem: string) => never): Json {
  if (kind === "number" && !/^-?\d+(\.\d+)?$/.test(String(value))) refuse("must be a number");
  if (kind === "bool" && !/^(true|false)$/.test(String(value))) refuse("must be true or false");
  if (kind === "string" && typeof value === "object") refuse("must be text");
  if (kind !== "json" || typeof value !== "string") return value;
  try {
    return JSON.parse(value) as Json;
  } catch {
    return refuse('must be JSON, such as ["a", "b"] or {"a": "b"}');
  }
}

/** A form cannot give an empty block, such as `features {}`. */
function withRequiredBlocks(fields: SettingField[], settings: JsonObject): JsonObject {
  const required = fields.filter(({ kind, isRequired }) => kind === "block" && isRequired);
  return { ...Object.fromEntries(required.map(({ name }) => [name, {}])), ...settings };
}

function requireAll(fields: SettingField[], settings: JsonObject, parent: string[]): void {
  for (const { name, kind, isRequired, isSecret, fields: inner } of fields) {
    const [value, path] = [childOf(settings, name), [...parent, name]];
    if (kind === "block" && isObject(value)) requireAll(inner, value, path);
    else if (kind !== "block" && isRequired && value === undefined)
      throw new SettingError(path, isSecret, `The provider requires ${path.join(".")}.`);
  }
}

function merged(base: JsonObject, top: JsonObject): JsonObject {
  const entries = Object.entries(top).map(([name, value]) => {
    const under = childOf(base, name);
    return [name, isObject(under) && isObject(value) ? merged(under, value) : value];
  });
  return { ...base, ...Object.fromEntries(entries) };
}
