import type { JsonObject } from "../../base/json";
import type { ImportAs } from "../../report/types";

/** A resource that a search found. */
export interface Candidate {
  type: string;
  /** "" for a global one. */
  region: string;
  /** As its CRN has it. */
  id: string;
  name?: string;
  /** As the provider listed it. */
  identity?: JsonObject;
  /** Absent for one that a kind listed, and for an ARN of an unknown type. */
  importAs?: ImportAs;
  /** Set when only its tags led to it. */
  arn?: string;
  tags?: Record<string, string>;
  parent?: Candidate;
  /** `built-in`: the cloud or another tool made it, or it has gone since it was listed. */
  standing: "managed" | "unmanaged" | "built-in";
  notes?: string[];
}

/** The outermost unmanaged resource that it belongs to, under which it is shown. */
export function holderOf({ parent }: Candidate): Candidate | undefined {
  return parent && (holderOf(parent) ?? (parent.standing === "unmanaged" ? parent : undefined));
}
