import { Decimal } from "decimal.js";
import { isObject, type Json, type JsonObject } from "../base/json";
import { IS_UTF16, isUtf16 } from "../base/text";
import {
  blockAddress,
  instanceAddress,
  moduleAddress,
  parseModuleAddress,
  type AddressParts,
  type BlockAddress,
  type InstanceAddress,
  type InstanceKey,
  type ModuleAddress,
  type ResourceMode,
} from "./address";
import { survey, type Span } from "./json-scan";
import { STATE_LIMITS, StateError, checkStateSize } from "./state-error";

export interface ProviderRef {
  /** As the state spells it: `module.x.provider["registry.terraform.io/hashicorp/aws"].east`. */
  id: string;
  /** `registry.terraform.io/hashicorp/aws` */
  source: string;
  /** `aws` */
  name: string;
  alias?: string;
  /** The module that holds the provider block, without keys. */
  module: ModuleAddress;
}

export interface StateInstance {
  address: InstanceAddress;
  block: BlockAddress;
  module: ModuleAddress;
  mode: ResourceMode;
  type: string;
  name: string;
  key?: InstanceKey;
  provider: ProviderRef;
  tainted: boolean;
  /** The deposed key; absent on the current object. */
  deposed?: string;
  schemaVersion: number;
  /** In clear text. A number that a double cannot hold is the string of its digits. */
  attributes: Record<string, Json>;
  /** Written before Terraform 0.12 and never refreshed: `attributes` holds flat strings, unfit to compare. */
  flat?: true;
  /** The provider's own data, in base64. */
  private?: string;
  identity?: { schemaVersion: number; value: Json };
  /** Terraform's own marks, which are incomplete. */
  sensitivePaths: (string | number)[][];
  dependencies: BlockAddress[];
}

export interface State {
  terraformVersion: string;
  serial: number;
  lineage: string;
  outputs: Record<string, { value: Json; type: Json; sensitive: boolean }>;
  /** Current objects, managed and data, in the state's order. */
  instances: Map<InstanceAddress, StateInstance>;
  /** Objects that await destruction: neither compared nor unmanaged. */
  deposed: StateInstance[];
}

/** Reads a version 4 state, or throws a `StateError`. `label` names the state in messages. */
export function parseState(bytes: Buffer, label = "The state"): State {
  const root = parseStateJson(bytes, label);
  if ("encryption_version" in root) {
    throw new StateError("encrypted", `${label} is encrypted, not checked. Give Suture its OpenTofu passphrase.`);
  }
  if (typeof root.version === "number" && root.version !== 4) {
    const fix = root.version < 4 ? "Apply it once with Terraform 0.12 or later." : "Upgrade Suture.";
    throw new StateError("version", `${label} has format version ${root.version}; Suture reads version 4. ${fix}`);
  }
  const { version, serial, lineage, resources = [] } = root;
  if (version !== 4 || !Number.isSafeInteger(serial) || typeof lineage !== "string") {
    const hint = "format_version" in root ? "is the output of `terraform show`" : "lacks a version, serial or lineage";
    throw new StateError("invalid", `${label} is not a Terraform state: it ${hint}. Name the state file itself.`);
  }
  const state: State = {
    terraformVersion: String(root.terraform_version ?? ""),
    serial: serial as number,
    lineage,
    outputs: Object.fromEntries(
      Object.entries(isObject(root.outputs) ? root.outputs : {}).map(([name, output]) => {
        const { value = null, type = null, sensitive } = isObject(output) ? output : ({} as JsonObject);
        return [name, { value, type, sensitive: sensitive === true }];
      }),
    ),
    instances: new Map(),
    deposed: [],
  };
  const damaged = (what: string): StateError =>
    new StateError("invalid", `${label} is damaged: ${what}. Restore an earlier version of it.`);
  if (resources !== null && !Array.isArray(resources)) throw damaged("its resources are not a list");
  const providers = new Map<string, ProviderRef>();
  for (const [index, resource] of (resources ?? []).entries()) {
    const instances = readResource(resource, providers);
    if (!instances) throw damaged(`resource ${index + 1} is malformed`);
    for (const instance of instances) {
      if (instance.deposed) state.deposed.push(instance);
      else if (state.instances.has(instance.address)) throw damaged(`${instance.address} appears twice`);
      else state.instances.set(instance.address, instance);
    }
  }
  return state;
}

/** The top-level object of a state or of an encrypted envelope, within the limits. */
export function parseStateJson(bytes: Buffer, label: string): JsonObject {
  checkStateSize(bytes.length, label);
  const restore = "If Terraform is writing it, try again; otherwise restore an earlier version.";
  if (isUtf16(bytes)) throw new StateError("invalid", `${label}: ${IS_UTF16}`);
  const { complete, tooDeep, containers, longNumbers } = survey(bytes, STATE_LIMITS.depth);
  if (tooDeep || containers > STATE_LIMITS.containers) {
    const excess = tooDeep
      ? `is nested deeper than ${STATE_LIMITS.depth} levels`
      : "has over 20 million objects and lists";
    throw new StateError("limit", `${label} ${excess}, which is the limit. Check that it is a Terraform state.`);
  }
  const text = quoteInexactNumbers(bytes, longNumbers).trimStart();
  if (text === "") throw new StateError("empty", `${label} is empty. ${restore}`);
  if (!complete && text.startsWith("{")) {
    throw new StateError("truncated", `${label} is truncated: it stops after ${bytes.length} bytes. ${restore}`);
  }
  let root: Json = null;
  try {
    root = JSON.parse(text) as Json;
  } catch {
    // Reported below: V8's message quotes the text around the fault.
  }
  if (isObject(root)) return root;
  throw new StateError("invalid", `${label} is not a Terraform state: it is not a valid JSON object. ${restore}`);
}

function quoteInexactNumbers(bytes: Buffer, candidates: Span[]): string {
  let text = "";
  let at = 0;
  for (const { start, end } of candidates) {
    const digits = bytes.toString("latin1", start, end);
    if (!/^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(digits) || new Decimal(digits).eq(Number(digits))) continue;
    text += `${bytes.toString("utf8", at, start)}"${digits}"`;
    at = end;
  }
  return text + bytes.toString("utf8", at);
}

function readResource(resource: Json, providers: Map<string, ProviderRef>): StateInstance[] | undefined {
  if (!isObject(resource)) return undefined;
  const { mode, type, name, module: moduleText = "" } = resource;
  const objects = resource.instances ?? [];
  if (mode !== "managed" && mode !== "data") return undefined;
  if (typeof type !== "string" || typeof name !== "string" || typeof moduleText !== "string") return undefined;
  if (!Array.isArray(objects) || !objects.every(isObject)) return undefined;
  let parts: AddressParts;
  try {
    parts = { module: parseModuleAddress(moduleText), mode, type, name };
  } catch {
    return undefined;
  }
  const module = moduleAddress(parts.module);
  const block = blockAddress(parts);
  const instances: StateInstance[] = [];
  for (const object of objects) {
    const key = object.index_key ?? undefined;
    if (key !== undefined && typeof key !== "string" && typeof key !== "number") return undefined;
    const providerId = String(object.provider ?? resource.provider ?? "");
    if (!providers.has(providerId)) providers.set(providerId, parseProvider(providerId));
    const instance: StateInstance = {
      address: instanceAddress({ ...parts, key }),
      block,
      module,
      mode,
      type,
      name,
      key,
      provider: providers.get(providerId)!,
      tainted: object.status === "tainted",
      schemaVersion: Number(object.schema_version ?? 0),
      attributes: isObject(object.attributes) ? object.attributes : {},
      sensitivePaths: listOf(object.sensitive_attributes).map((path) => listOf(path).map(readPathStep)),
      dependencies: listOf(object.dependencies).map(String) as BlockAddress[],
    };
    if (typeof object.private === "string") instance.private = object.private;
    if (isObject(object.identity))
      instance.identity = { schemaVersion: Number(object.identity_schema_version ?? 0), value: object.identity };
    if (typeof object.deposed === "string" && object.deposed !== "") instance.deposed = object.deposed;
    if (!isObject(object.attributes) && isObject(object.attributes_flat)) {
      Object.assign(instance, { attributes: object.attributes_flat, flat: true });
    }
    instances.push(instance);
  }
  return instances;
}

function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

function readPathStep(step: Json): string | number {
  const outer = isObject(step) ? step.value : step;
  const value = isObject(outer) ? outer.value : outer;
  return typeof value === "number" ? value : String(value);
}

/** Terraform 0.12 wrote `provider.aws.east`; OpenTofu may end an alias with an instance key, which is kept. */
function parseProvider(id: string): ProviderRef {
  const match = /^(?:(.*?)\.)??provider(?:\["([^"]+)"\]|\.([\w-]+))(?:\.(.+))?$/s.exec(id);
  const [, module = "", full, legacy = "", alias] = match ?? [];
  const source = full ?? `registry.terraform.io/hashicorp/${legacy}`;
  const ref = { id, source, name: source.slice(source.lastIndexOf("/") + 1), module: module as ModuleAddress };
  return alias ? { ...ref, alias } : ref;
}
