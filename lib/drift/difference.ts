import type { Trace } from "../code/hcl/types";
import type { FieldChange } from "../report/types";

/** A change before it is masked and blamed. Its values may be secrets: never store or log it. */
export interface Difference extends Omit<FieldChange, "source" | "origin" | "origins" | "trail"> {
  /** Absent without code. For a default tag, it leads into the provider's block. */
  trace?: () => Trace;
}
