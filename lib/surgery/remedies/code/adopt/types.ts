import type { JsonObject } from "../../../../base/json";
import type { ImportedPart } from "../../../../clouds";
import type { Arguments } from "../../../../code/hcl/edit/print";
import type { References } from "../write/references";

/** One import block and its resource block, with no name yet. */
export interface NewResource extends Partial<Pick<ImportedPart, "parent" | "label">> {
  type: string;
  importId: string;
  body(references: References): Arguments;
  /** The names in `body` that are nested blocks, where it does not say so itself. */
  blocks?: string[];
  ignoreChanges: string[];
  warnings: string[];
}

/** An unmanaged resource, read and ready to be written. */
export interface Adopted {
  crn: string;
  /** What a person calls it. */
  name: string;
  /** Its provider configuration, as `aws` or `aws.east`. */
  providerKey: string;
  resource: NewResource;
  parts: NewResource[];
  /** What the others can refer to. Absent when no provider read it. */
  live?: JsonObject;
}

/** The warning for a resource that lacks some of its provider's defaults. */
export function gainsTags(keys: string[], word = "tags"): string {
  return `Terraform will also add the provider's default ${word} to it: ${keys.join(", ")}.`;
}
