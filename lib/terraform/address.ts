import { UserError } from "../base/user-error";

// Addresses are canonical strings, spelt as Terraform prints them, so they compare with === and key a Map.
declare const brand: unique symbol;
/** `module.web["eu"].module.db`; empty for the root module. */
export type ModuleAddress = string & { readonly [brand]: "module" };
/** `module.web.aws_instance.this`: a block in the code, with no keys at any level. */
export type BlockAddress = string & { readonly [brand]: "block" };
/** `module.web["eu"].aws_instance.this[0]`. */
export type InstanceAddress = string & { readonly [brand]: "instance" };

/** A number under `count`, a string under `for_each`. */
export type InstanceKey = number | string;
export type ResourceMode = "managed" | "data";

export interface ModuleStep {
  name: string;
  key?: InstanceKey;
}

export interface AddressParts {
  module: ModuleStep[];
  mode: ResourceMode;
  type: string;
  name: string;
  key?: InstanceKey;
}

export const ROOT_MODULE = "" as ModuleAddress;

export function moduleAddress(steps: readonly ModuleStep[]): ModuleAddress {
  return steps.map((step) => `module.${step.name}${printKey(step.key)}`).join(".") as ModuleAddress;
}

export function instanceAddress({ module, mode, type, name, key }: AddressParts): InstanceAddress {
  const prefix = module.length > 0 ? `${moduleAddress(module)}.` : "";
  return `${prefix}${mode === "data" ? "data." : ""}${type}.${name}${printKey(key)}` as InstanceAddress;
}

export function blockAddress({ module, mode, type, name }: AddressParts): BlockAddress {
  const steps = module.map((step) => ({ name: step.name }));
  return instanceAddress({ module: steps, mode, type, name }) as string as BlockAddress;
}

/** `[0]`, `["eu"]`, or nothing. */
export function printKey(key: InstanceKey | undefined): string {
  if (key === undefined) return "";
  return typeof key === "number" ? `[${key}]` : `["${key.replace(NEEDS_ESCAPE, escape)}"]`;
}

/** Reads an instance's or a block's address. A module's address is refused: it names no single resource. */
export function parseAddress(text: string): AddressParts {
  const { module, rest } = splitModule(text);
  const isData = rest.length === 3 && rest[0]?.name === "data" && rest[0].key === undefined;
  const [type, name, extra] = isData ? rest.slice(1) : rest;
  if (!type) throw invalid(text, module.length > 0 ? "it names a whole module" : "it is empty");
  if (!name || extra || type.key !== undefined || type.name === "data") throw invalid(text, "it names no resource");
  const parts: AddressParts = { module, mode: isData ? "data" : "managed", type: type.name, name: name.name };
  return name.key === undefined ? parts : { ...parts, key: name.key };
}

export function parseModuleAddress(text: string): ModuleStep[] {
  const { module, rest } = splitModule(text);
  if (rest.length > 0) throw new UserError(`${text} is not a module address. Write it as module.network["eu"].`);
  return module;
}

/** Checks what a person typed, and respells it canonically. */
export function toInstanceAddress(text: string): InstanceAddress {
  return instanceAddress(parseAddress(text));
}

const NEEDS_ESCAPE = /["\\]|[$%](?=\{)|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;
/** Inside HCL's quotes. `$` and `%` are doubled only before a brace. */
export const HCL_ESCAPES: Record<string, string> = {
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  '"': '\\"',
  "\\": "\\\\",
  $: "$$",
  "%": "%%",
};
const UNESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", '"': '"', "\\": "\\" };

function escape(character: string): string {
  const code = character.codePointAt(0)!;
  const hex = code.toString(16);
  return HCL_ESCAPES[character] ?? (code > 0xffff ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`);
}

function unescape(quoted: string, address: string): string {
  return quoted.replace(
    /\\(u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)|([$%])\2(?=\{)/gs,
    (_, escaped?: string, sign?: string) => {
      if (escaped === undefined) return sign!;
      const code = escaped.length > 1 ? parseInt(escaped.slice(1), 16) : NaN;
      const character = code <= 0x10ffff ? String.fromCodePoint(code) : UNESCAPES[escaped];
      if (character === undefined) throw invalid(address, `\\${escaped} is not a valid escape`);
      return character;
    },
  );
}

const STEP = /([\p{ID_Start}_][\p{ID_Continue}-]*)(?:\[\s*(?:(\d{1,15})|"((?:[^"\\]|\\.)*)")\s*\])?(?:\.(?!$)|$)/suy;

function splitModule(address: string): { module: ModuleStep[]; rest: ModuleStep[] } {
  const text = address.trim();
  const steps: ModuleStep[] = [];
  for (STEP.lastIndex = 0; STEP.lastIndex < text.length;) {
    const from = STEP.lastIndex;
    const match = STEP.exec(text);
    if (!match) {
      const quotesLost = /^[^.[]*\[[^"\]\d]/.test(text.slice(from));
      throw invalid(text, quotesLost ? "a key needs double quotes, which a shell may have removed" : "it is malformed");
    }
    const [, name = "", index, quoted] = match;
    if (index !== undefined) steps.push({ name, key: Number(index) });
    else steps.push(quoted === undefined ? { name } : { name, key: unescape(quoted, text) });
  }
  const module: ModuleStep[] = [];
  let at = 0;
  for (; steps[at]?.name === "module" && steps[at]?.key === undefined && steps[at + 1]; at += 2) {
    module.push(steps[at + 1]!);
  }
  return { module, rest: steps.slice(at) };
}

function invalid(text: string, why: string): UserError {
  const example = `aws_instance.web or 'module.app["eu"].aws_instance.web[0]'`;
  return new UserError(
    `"${text.slice(0, 300)}" is not a resource address: ${why}. Name one instance, such as ${example}.`,
  );
}
