/** What the rest of Suture sees of Terraform's provider plugins. Every value here is in clear text. */
import type { Json, JsonObject } from "../base/json";

/**
 * Attribute names, map keys and list indexes. A set's items are numbered in the order in which they are given. The
 * `{ value, type }` around a `dynamic` value takes no step.
 */
export type AttributePath = (string | number)[];

/** A type as Terraform writes it in JSON: `"string"`, `["list", "number"]`, `["object", { id: "string" }]`. */
export type ValueType =
  | "string"
  | "number"
  | "bool"
  | "dynamic"
  | ["list" | "set" | "map", ValueType]
  | ["tuple", ValueType[]]
  | ["object", Record<string, ValueType>, string[]?];

export type Nesting = "single" | "group" | "list" | "set" | "map";

export interface AttributeSchema {
  /** For nested attributes, the type that `nested` implies. */
  type: ValueType;
  /** Protocol 6 only. */
  nested?: { nesting: Nesting; attributes: Record<string, AttributeSchema> };
  required?: boolean;
  optional?: boolean;
  computed?: boolean;
  sensitive?: boolean;
  writeOnly?: boolean;
  deprecated?: boolean;
  /** Kept only for a provider's own block. */
  description?: string;
}

export interface BlockSchema {
  attributes: Record<string, AttributeSchema>;
  blocks: Record<string, BlockSchema & { nesting: Nesting; minItems?: number; maxItems?: number }>;
  /** As for an attribute. */
  description?: string;
}

export interface ResourceSchema extends BlockSchema {
  version: number;
}

/** A verified provider on this machine. */
export interface InstalledProvider {
  /** `registry.terraform.io/hashicorp/aws` */
  source: string;
  version: string;
  binary: string;
  /** Of the package's content, and safe in a file name. Schemas are cached by it. */
  hash: string;
}

/** One configuration of a provider. Stacks whose setups are equal share a process. */
export interface ProviderSetup {
  provider: InstalledProvider;
  /** The provider block's arguments, with each nested block as a list. Names that the schema lacks are dropped. */
  settings: JsonObject;
  /** Differs whenever `credentials` would give another identity. Holds no secret. */
  credentialsKey: string;
  /** The child's whole environment, and settings that hold secrets. Asked again shortly before `expiresAt`. */
  credentials(): Promise<{ env: Record<string, string | undefined>; settings?: JsonObject; expiresAt?: Date }>;
  /** Allows `apply`. Such a process is never shared, and ends when it is released. */
  writable?: boolean;
}

/** A resource instance as a state file holds it. */
export interface StoredObject {
  type: string;
  schemaVersion: number;
  /** A number that a double cannot hold is the string of its digits. */
  attributes: JsonObject;
  /** `attributes` holds the flat strings of Terraform 0.11. */
  flat?: boolean;
  /** Base64. */
  private?: string;
  identity?: { schemaVersion: number; value: Json };
}

/**
 * A resource in the provider's current schema, shaped as in a state file: every attribute is present, a `dynamic`
 * value is `{ value, type }`, and a number that a double cannot hold is the string of its digits.
 */
export interface ProviderObject {
  type: string;
  value: JsonObject;
  private?: Uint8Array;
  identity?: Uint8Array;
}

/** What an `import` block gives: an id, or the attributes of the type's identity. */
export type ImportKey = { id: string } | { identity: JsonObject };

export interface ListedResource {
  identity: JsonObject;
  displayName: string;
}

/** With an `error`, there may be more than `items`. */
export interface Listing {
  items: ListedResource[];
  error?: string;
}

export interface ProviderPlan {
  /** Null at each of `unknownPaths`. */
  planned: JsonObject;
  unknownPaths: AttributePath[];
  /** The paths that the provider says force a replacement, and whose value the plan changes. */
  replacePaths: AttributePath[];
  /** The old SDK may plan a change that its configuration lacks, so Terraform applies `ignore_changes` again to it. */
  legacyTypeSystem: boolean;
  /** The plan as the provider saw and made it, for `apply`. */
  raw: { prior: Uint8Array; config: Uint8Array; planned: Uint8Array; private?: Uint8Array; identity?: Uint8Array };
}

/**
 * A configured provider. Each call rejects with a `UserError` that holds the provider's diagnostics and none of its
 * credentials, or with the signal's reason. A crash or a hang fails only the calls that it affects.
 */
export interface HostedProvider {
  /** Undefined for a type that this version lacks. */
  schema(type: string): Promise<ResourceSchema | undefined>;
  /** Brings a stored object to the current schema. Reads no cloud. */
  upgrade(stored: StoredObject, signal?: AbortSignal): Promise<ProviderObject>;
  /** Only enough of the object for `read` to find it. Many providers do not look whether it exists. */
  import(type: string, key: ImportKey, signal?: AbortSignal): Promise<ProviderObject | undefined>;
  /** The types that `list` takes, each with the arguments that it needs. */
  listableTypes(): Promise<Record<string, string[]>>;
  /** All that the cloud has of a type. Rejects when the provider sends nothing for `silenceMs`. */
  list(type: string, config: JsonObject, silenceMs: number, signal?: AbortSignal): Promise<Listing>;
  /** Undefined when the provider says that it is gone. */
  read(prior: ProviderObject, signal?: AbortSignal): Promise<ProviderObject | undefined>;
  /**
   * What an apply of `config` would make of `prior`. `config` may leave out attributes and blocks, and may spell a
   * value in any way that Terraform would convert (5 for "5"). A `dynamic` value is `{ value, type }` here too.
   * An argument that the schema lacks is refused.
   */
  plan(prior: ProviderObject, config: JsonObject, signal?: AbortSignal): Promise<ProviderPlan>;
  /** What an apply of `config` would create, which shows the provider's defaults. */
  planNew(type: string, config: JsonObject): Promise<Pick<ProviderPlan, "planned" | "unknownPaths">>;
  /** Rejects when the provider would refuse `config`, which is written as for `plan`. Reads no cloud. */
  validate(type: string, config: JsonObject, signal?: AbortSignal): Promise<void>;
  /**
   * Changes the cloud as `plan` says, in place. Refuses a replacement, a plan of another `prior`, and a provider that
   * is not `writable`. It is never tried twice, and after a rejection some of the change may have been made.
   */
  apply(prior: ProviderObject, plan: ProviderPlan, signal?: AbortSignal): Promise<ProviderObject>;
  /** Hands the process back to the pool. */
  release(): void;
}

export interface ProviderPool {
  /** Rejects with a `UserError` when the provider cannot be started or configured. */
  acquire(setup: ProviderSetup, signal?: AbortSignal): Promise<HostedProvider>;
  /** From the cache where it can, and otherwise from a process that is never configured. */
  schema(provider: InstalledProvider, type: string): Promise<ResourceSchema | undefined>;
  /** The arguments of its provider block. */
  settingNames(provider: InstalledProvider): Promise<string[]>;
  /** Of its provider block. */
  settingsSchema(provider: InstalledProvider): Promise<BlockSchema>;
  /** Ends every process. */
  close(): Promise<void>;
}
