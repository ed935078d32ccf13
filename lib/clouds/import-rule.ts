import type { JsonObject } from "../base/json";
import type { Attributes } from "../drift/attributes";

/** What Adopt must know of a type that its provider cannot say. Most types need none of it. */
export interface ImportRuleOf<Api> {
  /** Arguments that its parts manage, or that the cloud chose and nobody would write. */
  omit?(live: Attributes): string[];
  /** What the cloud gives an argument that the provider has no default for, by its names joined with dots. */
  defaults?: JsonObject;
  /** Arguments that the provider insists on, whose value is secret or is not kept by the cloud. */
  standIns?(live: Attributes): string[];
  /** What `parts` and `remark` need beyond the provider's read. */
  read?(api: Api, id: string): Promise<Attributes>;
  parts?(live: Attributes): ImportedPart[];
  /** The other types that may belong to it. They are adopted only where the inventory lists them under it. */
  apart?: string[];
  /** A sentence on what stays behind, or on a risk. */
  remark?(live: Attributes): string | undefined;
}

export type ImportRule = ImportRuleOf<never>;

/** What belongs to a resource, and is a Terraform resource of its own. */
export interface ImportedPart {
  type: string;
  id: string;
  /** The argument that names the parent, and the parent's attribute that it takes. */
  parent: [argument: string, attribute: string];
  /** Tells it from the parent's other parts of its type. */
  label?: string;
  /** For one that may not exist: whether what the provider read holds a setting that someone made. */
  isSet?(live: Attributes): boolean;
}
