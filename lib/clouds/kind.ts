import type { Attributes } from "../drift/attributes";
import type { Field } from "../drift/field";
import type { Cloud } from "./account";
import type { CloudCall, Revert, RevertRequest } from "./revert";

/** What a state says of a resource's whereabouts. Either may be unknown; a global type's region is "". */
export interface AccountRegion {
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
  /** Another id by which other resources may name it when they claim a part of it. */
  alsoKnownAs?(state: Attributes): string;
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

  /** For a machine that is stopped to change these `fields`: the calls that give it its present power state again. */
  power?: { fields: string; restore(id: string, live: Attributes): CloudCall[] };

  /** Whether to look for unmanaged ones. Parts of another resource, such as a route, show as drift on that one. */
  inventory?: boolean;
  /** For a type whose unmanaged ones are looked for inside each managed resource of another: the user's own there. */
  within?: { type: string; list(api: Api, id: string): Promise<Attributes[]> };
  /** True for what the cloud or another tool made. */
  foreign?(live: Attributes, api: Api): boolean | Promise<boolean>;
  /** What makes an unmanaged one public, as a sentence. */
  exposure?(live: Attributes, api: Api): Promise<string | undefined>;
  /** What an import block names it by, where that is not the id in its CRN. */
  importId?(live: Attributes, id: string): string;
  /** The arguments that Adopt writes with no provider, besides the compared fields. Absent where it needs one. */
  adopt?: {
    arguments: string[];
    /** Which of the written names are nested blocks, at any depth. */
    blocks?: string[];
    /** Last changes to the body; `$ignore` adds to `ignore_changes`. May throw a `UserError` saying why not. */
    finish?(body: Attributes, live: Attributes): Attributes;
  };

  permissions: { read: string[]; write?: string[] };
  /** Audit log events that change it. */
  events?: string[];
  /** Those that remove it. */
  deletedBy?: string[];
  /** For `suture coverage`: what Terraform reads and the sweep does not. */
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

export function idOf(kind: Pick<Kind, "identify">, attributes: Attributes): string | undefined {
  const id = kind.identify ? kind.identify(attributes) : attributes.id;
  return id == null || id === "" ? undefined : String(id);
}
