import type { Json } from "../base/json";
import type { DeclaredResource, Evaluation } from "../code/hcl/types";
import type { SourceTree } from "../git/source-tree";
import { type Attributes, record } from "./attributes";
import type { RuleName } from "./rules";

export interface Field {
  /** Terraform's name, and the path to the value: `environment.variables` is in the first `environment` block. */
  name: string;
  /** `exact` unless named. A function is given the expected attributes. */
  rule?: RuleName | ((attributes: Attributes) => RuleName);
  /** What the provider enforces when the code leaves the field unset. Without one, it is left to the cloud. */
  default?: Json;
  /** A default that holds only where the code has the field's block. */
  defaultInBlock?: Json;
  sensitive?: boolean;
  /** Top-level attributes besides its own that `take` or `when` reads: if one is unknown, so is the field. */
  alsoReads?: string[];
  /** Brings the value at the path into comparable form; `undefined` stays "unset". */
  take?(value: Json | undefined, attributes: Attributes): Json | undefined;
  /** What applying the code's value stores, where the provider takes the two for equal. Not for a field with `take`. */
  asApplied?(value: Json, declared: Attributes): Json;
  /** Compare only when this holds for the state's attributes, and for the code where it is at hand. */
  when?(state: Attributes, declared?: DeclaredResource): boolean;
  /** The cloud moves it by itself (a scaling group's size), so it is drift only where the code sets it. */
  volatile?: boolean;
  /** What identifies an item that another resource owns, when that is less than the whole item. */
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

/** Any type whose state has `tags_all` also carries its provider's default tags. */
export const TAGS_FIELD: Field = {
  name: "tags",
  rule: "tags",
  default: {},
  alsoReads: ["tags_all"],
  take: (tags, { tags_all }) => ((tags ?? tags_all) == null ? undefined : { ...record(tags_all), ...record(tags) }),
};

/** A field whose items could each be a resource of their own. An item that no stack declares is a stray. */
export interface Part extends Field {
  /** The Terraform type that would own a stray. */
  owner: string;
  /** Other arguments of the parent that declare the whole of it. */
  heldBy?: string[];
  /** With no code, an item that only the state has is drift. Otherwise its owner is taken to have been destroyed. */
  isUsuallyInline?: boolean;
  /** True for an item, or a policy's statement, that the cloud or a known controller made. */
  isBuiltIn?(item: Json, parent: Attributes): boolean;
  /** For a policy that cannot be empty: what a new resource has. */
  initialStatements?(parent: Attributes): Json[];
}

/** A value that the code leaves to the cloud, and that only Terraform is meant to change. */
export interface Watched extends Pick<Field, "name" | "events"> {
  /** Its value, where that is no attribute of this name. Empty when it is not known. */
  valueIn?(attributes: Attributes): string;
  isSensitive?: boolean;
  /** Why Accept cannot write it and what to do instead, as a clause. */
  instead: string;
  /** The arguments whose change makes Terraform write it again. */
  inputs: string[];
  /** What the code's other arguments say that it was at the last apply. */
  statedValue(context: WatchContext): string | undefined;
  /** What the repository's files would make it. */
  valueOfFile(context: WatchContext): string | undefined;
  isIgnored(declared: DeclaredResource): boolean;
}

export interface WatchContext {
  state: Attributes;
  declared?: DeclaredResource;
  tree?: SourceTree;
  /** The root module's folder in the tree. */
  dir?: string;
  /** All of the state's, data sources included. */
  instances(): { type: string; attributes: Attributes }[];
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
  /** The id is unique across accounts and regions, so the claimer's own do not matter. */
  isIdGlobal?: boolean;
  /** The claimer lists every item, so a refresh copies strays into its state. */
  isExclusive?: boolean;
  /** The claimer's address, while the code declares it and no apply has put it in the state. */
  awaitingApply?: string;
  /** For an exclusive claimer of the scanned stack: the items in its state, and in another version of the code. */
  listed?: Json[];
  itemsAt?(earlier: Evaluation): Json[];
}

/** As much of a kind as a comparison needs. */
export interface FieldSet {
  fields: Field[];
}
