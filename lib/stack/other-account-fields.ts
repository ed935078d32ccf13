/** What an account of another provider may set, as that provider's own schema has it. */
import { isObject, type Json, type JsonObject } from "../base/json";
import { isPlaceSetting } from "../clouds/other/account";
import type { AttributeSchema, BlockSchema } from "../providers/types";
import { redactCredentials } from "../secrets/redact-text";
import { isSecretName } from "../secrets/secret-names";
import { providerName } from "../terraform/provider-source";
import { otherProvider } from "./other-provider-table";
import { RUNS_PROGRAM } from "./other-providers";

export interface SettingField {
  name: string;
  /** A list, a map or an object is `json`, and may be given as its JSON text. */
  kind: "string" | "number" | "bool" | "json" | "block";
  description?: string;
  isRequired: boolean;
  isDeprecated: boolean;
  isSecret: boolean;
  /** It says where the resources are, so scans and reverts share it. */
  isPlace: boolean;
  /** A block's. */
  fields: SettingField[];
}

/** Older providers mark nothing as sensitive. */
const HOLDS_SECRET = /(^|_)(key|pem|jwt|auth|headers?|cookies?)(_(data|base64|content|string))?$|^pem_file$/;

/** Leaves out the settings that Suture forces, and those that would run a program on this machine. */
export function settingFields(source: string, schema: BlockSchema): SettingField[] {
  const { ignored = [] } = otherProvider(providerName(source));
  return fieldsOf(schema, false)
    .filter(({ name }) => !ignored.includes(name))
    .map((field) => ({ ...field, isPlace: isPlain(field) && !field.isSecret && isPlaceSetting(field.name) }));
}

function isPlain({ kind }: SettingField): boolean {
  return kind === "string" || kind === "number";
}

function fieldsOf({ attributes, blocks }: BlockSchema, isInSecret: boolean): SettingField[] {
  const nested = Object.entries(blocks).map(([name, block]): SettingField => ({
    name,
    kind: "block",
    description: block.description,
    isRequired: Boolean(block.minItems),
    isDeprecated: false,
    isSecret: false,
    isPlace: false,
    // A header's `value` says nothing by its own name.
    fields: fieldsOf(block, isInSecret || /^headers?$/.test(name)),
  }));
  const settable = Object.entries(attributes).filter(([, { required, optional }]) => required || optional);
  const own = settable.map(([name, attribute]) => fieldOf(name, attribute, isInSecret));
  return [...own, ...nested].filter(({ name }) => !RUNS_PROGRAM.test(name));
}

function fieldOf(name: string, attribute: AttributeSchema, isInSecret: boolean): SettingField {
  const { type, nested, description, required = false, deprecated = false, sensitive = false } = attribute;
  const field = { name, description, isRequired: required, isDeprecated: deprecated, isPlace: false };
  const isMarked = isInSecret || sensitive;
  if (nested?.nesting === "single")
    return { ...field, kind: "block", isSecret: false, fields: fieldsOf({ ...nested, blocks: {} }, isMarked) };
  const kind = typeof type === "string" && type !== "dynamic" ? type : "json";
  const isNamed = kind !== "bool" && kind !== "number" && (isSecretName(name) || HOLDS_SECRET.test(name));
  const hasSecretInside = !!nested && fieldsOf({ ...nested, blocks: {} }, false).some(hasSecret);
  return { ...field, kind, isSecret: isMarked || isNamed || hasSecretInside, fields: [] };
}

function hasSecret({ isSecret, fields }: SettingField): boolean {
  return isSecret || fields.some(hasSecret);
}

/** The settings that may not be stored in clear text: the secret fields, and any whose value shows a credential. */
export function secretPathsIn(fields: SettingField[], settings: JsonObject): string[][] {
  return fields.flatMap(({ name, kind, isSecret, fields }) => {
    const value = settings[name] ?? null;
    if (kind === "block") return isObject(value) ? secretPathsIn(fields, value).map((path) => [name, ...path]) : [];
    return value !== null && (isSecret || showsCredential(value)) ? [[name]] : [];
  });
}

function showsCredential(value: Json): boolean {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return redactCredentials(text) !== text;
}
