import type { RuleName } from "../drift/rules";
import type { Json } from "../report/types";
import type { Cloud } from "./account";
import type { Revert, RevertRequest } from "./revert";

/**
 * A resource as Terraform's state spells it: snake case, and each nested block a list of objects. Declared, state
 * and live values all take this shape, so that one `fieldValue` reads all three.
 */
export type Attributes = Record<string, Json | undefined>;

export interface Field {
  /** Terraform's name, and the path to the value: `environment.variables` is in the first `environment` block. */
  name: string;
  /** `exact` unless named. A function is given the expected attributes. */
  rule?: RuleName | ((attributes: Attributes) => RuleName);
  /** What the provider enforces when the code leaves the field unset. Without one, the state is the baseline. */
  default?: Json;
  sensitive?: boolean;
  /** Top-level attributes besides its own that `take` or `when` reads: if one is unknown, so is the field. */
  alsoReads?: string[];
  /** Brings the value at the path into comparable form; `undefined` stays "unset". */
  take?(value: Json | undefined, attributes: Attributes): Json | undefined;
  /** Compare only when this holds for the state's attributes. */
  when?(state: Attributes): boolean;
  /**
   * Separate resources may own items of this set (see `Claim`). Where the code leaves it unset, only additions are
   * drift: the state may still list an item whose owner has since been destroyed.
   */
  shared?: boolean;
  /** The cloud moves it by itself (a scaling group's size), so it is drift only where the code sets it. */
  volatile?: boolean;
  /** What identifies an item of a shared set, when that is less than the whole item. */
  itemKey?(item: Json): string;
  /** The compared form differs from the code's, so Accept cannot write it back as a literal. */
  reshaped?: boolean;
  /** For a reshaped set of nested blocks: the blocks that declare these items. Accept then adds and removes blocks. */
  asBlocks?(items: Json[]): Record<string, Json>[];
  /** Why a revert is never offered. */
  fixed?: string;
  /** Audit log events that change this field; the kind's own when absent. */
  events?: string[];
  /** Its name in the cloud's API. An audit log event counts only if its request has this name. */
  api?: string;
}

/** A part of one resource that another resource owns, and that is therefore not drift on the first. */
export interface Claim {
  /** The resource whose field is claimed, as `Kind.identify` names it; in the claimer's account and region. */
  type: string;
  id: string;
  /** `*` when the claimer manages the resource itself, which is then not unmanaged. */
  field: string;
  /** Items of a set, or keys of a map. The whole field when absent. */
  items?: Json[];
}

/** What a state says of a resource's whereabouts. Either may be unknown; a global type's region is "". */
export interface Place {
  account?: string;
  region?: string;
}

/** Fields that need a call for each resource, made only for the resources that were asked for. */
export interface Detail<Api> {
  fields: string[];
  read(api: Api, live: Attributes, state: Attributes): Promise<Attributes>;
}

/** All that Suture knows of one resource type. `Api` is its cloud's client; callers outside use `Kind`. */
export interface KindOf<Api> {
  cloud: Cloud;
  type: string;
  /** Other Terraform types with the same attributes, such as `aws_alb`. */
  aliases?: string[];
  /** The type in its CRNs, where two providers manage the same thing. */
  crnType?: string;
  /** Its CRNs have no region. */
  global?: boolean;
  /** The id in its CRN, from state or live attributes. Defaults to `id`. */
  identify?(attributes: Attributes): string | undefined;
  /** What a person would call it. Defaults to the Name tag, then `name`. */
  displayName?(live: Attributes): string | undefined;
  /** Empty for existence-only types. */
  fields: Field[];

  /** Pages of the whole account and region. */
  list?(api: Api): AsyncIterable<Attributes[]>;
  /** The listing lacks the fields, so it serves only to find unmanaged resources. */
  listsNamesOnly?: boolean;
  /** Resolves to `undefined` only when the cloud says that it does not exist. `state` is empty for Adopt. */
  get(api: Api, id: string, state: Attributes): Promise<Attributes | undefined>;
  details?: Detail<Api>[];

  /** Adds the calls that make `request.want` true, or calls `request.refuse`. */
  revert?(request: RevertRequest, revert: Revert): void;

  /** Whether to look for unmanaged ones. Parts of another resource, such as a route, show as drift on that one. */
  inventory?: boolean;
  /** True for what the cloud or another tool made. */
  foreign?(live: Attributes, api: Api): boolean | Promise<boolean>;
  /** The arguments that Adopt writes besides the compared fields. Absent when it cannot be adopted. */
  adopt?: {
    arguments: string[];
    /** Which of the written names are nested blocks, at any depth. */
    blocks?: string[];
    importId?(live: Attributes, id: string): string;
    /** Last changes to the body; `$ignore` adds to `ignore_changes`. May throw a `UserError` saying why not. */
    finish?(body: Attributes, live: Attributes): Attributes;
  };

  permissions: { read: string[]; write?: string[] };
  /** Audit log events that change it. */
  events?: string[];
  /** For the coverage page: what Terraform reads and the sweep does not. */
  notCompared?: string;
}

export type Kind = KindOf<never>;

/** One resource to read. */
export interface Target {
  /** "" for global types. */
  region: string;
  id: string;
  /** The state's attributes, where there are any: some reads need more than the id. */
  state?: Attributes;
}

export type FailureKind = "denied" | "throttled" | "credentials" | "unreachable" | "error";

export interface Failure {
  failure: FailureKind;
  /** A sentence with no secret in it. Names the permission when denied. */
  reason: string;
}

export type Reading =
  /** `unread` gives the reason for each field that must not be compared. */
  | { status: "found"; live: Attributes; unread: Record<string, string> }
  /** A read by id, begun after `notBefore`, said so. The caller still checks the account and the state. */
  | { status: "absent" }
  | ({ status: "failed" } & Failure);
