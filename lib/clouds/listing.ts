/** What a cloud says about finding unmanaged resources of the types that have no kind. */
import type { JsonObject } from "../base/json";
import type { Attributes } from "../drift/attributes";
import type { Failure } from "./kind";

/** The resource under which another is listed. `id` is the one in its CRN. */
export interface ListingParent {
  id: string;
  /** Empty unless the provider listed it. */
  identity: JsonObject;
}

/** A type that belongs to another. Under an unmanaged parent it is shown as a part of that. */
export interface ChildType {
  parent: string;
  /** The `list` block that gives one parent's. */
  config?(parent: ListingParent): JsonObject;
  /** For a type that is listed all at once: the attribute that holds its parent's id. */
  parentIn?: string;
  /** Turns that attribute into the id, where they differ. */
  parentId?(value: string): string;
  /**
   * Under a managed parent. `covered`: the parent's own scan reports it. `unmanaged`: it is listed by itself.
   * `skipped`: it is not looked for, as the parent or a service makes such things too.
   */
  underManaged: "covered" | "unmanaged" | "skipped";
}

export interface TypeRules {
  child?: ChildType;
  /** Why it is never listed. */
  skip?: string;
  /** What the provider's listing leaves out. */
  limit?: string;
  /** The `list` blocks that together give all of them, where it needs arguments and has no parent. */
  configs?: JsonObject[];
  /** It takes no tags, and is a resource in its own right all the same. */
  isStandalone?: boolean;
  /** The attribute of its identity that counts its revisions. They are one resource, and the last stands for it. */
  revision?: string;
  /** The names that the cloud or another tool gives those it makes. */
  builtInNames?: RegExp;
  /** The same, from all its attributes. For a part, that it is as the cloud makes it. */
  isBuiltIn?(live: Attributes, account: string): boolean;
}

/** A resource in the cloud's index of tags. */
export interface TaggedResource {
  arn: string;
  /** Without `importId`, the service and its own word for the type: `aws.mq.broker`. */
  type: string;
  /** As its CRN has it. */
  id: string;
  importId?: string;
  /** "" for a global one. */
  region: string;
  parent?: { type: string; id: string };
  tags: Record<string, string>;
}

/** What is known of a region without a provider. */
export interface Survey {
  tagged: TaggedResource[] | Failure;
  /** Whether a deployment tool of the cloud's own made the resource that has one of these names. */
  isDeployed(type: string, names: string[]): boolean;
  /** Whether its tags say that another tool made it. The provider hides those that begin with `aws:`. */
  isToolTagged(arn: string): boolean;
}

export interface ListingRules {
  /** The provider that lists, where no stack names one. */
  source: string;
  types: Record<string, TypeRules>;
  /** Laid over the provider's settings while it lists. */
  settings: JsonObject;
  /** The types, and prefixes of types, that a service holds. It is named as the audit log names it. */
  typesOfService(service: string): string[];
  /** Whether the tags or the name say that the cloud or another tool made it. */
  isForeign(name: string, tags: Record<string, string>): boolean;
  /** A provider's error that says there is no such resource. */
  absent: RegExp;
}
