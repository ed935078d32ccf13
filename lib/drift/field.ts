import type { Json } from "../base/json";
import { type Attributes, record } from "./attributes";
import type { RuleName } from "./rules";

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

/** Any type whose state has `tags_all` also carries its provider's default tags. */
export const TAGS_FIELD: Field = {
  name: "tags",
  rule: "tags",
  default: {},
  alsoReads: ["tags_all"],
  take: (tags, { tags_all }) => ((tags ?? tags_all) == null ? undefined : { ...record(tags_all), ...record(tags) }),
};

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

/** As much of a kind as a comparison needs. */
export interface FieldSet {
  fields: Field[];
}
