/** A review is a public contract: add fields, never rename them. Every value in it is already masked. */
import type { FieldChange, SourceLocation } from "../report/types";

/** The `field` of an item about a whole resource that was deleted outside Terraform. */
export const WHOLE_RESOURCE = "*";

/** A live change. `declared` is what the branch asks for, and the locations are those of the merged code. */
export interface ReviewItem extends FieldChange {
  /** As in the state, and so as in the stack's findings. */
  address: string;
  type: string;
  /** How an apply undoes it, where that is not by setting the value. */
  effect?: "recreates" | "destroys" | "replaces";
}

/** Without an address it is about the stack, and without a field about the whole resource. */
export interface NotChecked {
  address?: string;
  field?: string;
  reason: string;
  /** Something that should have been read was not, as opposed to what a review cannot know. */
  failed?: boolean;
  /** The reason may quote a cloud or a backend, so a public comment leaves it out. */
  private?: boolean;
  source?: Pick<SourceLocation, "file" | "line">;
}

export interface StackReview {
  stackName: string;
  /** Live changes that an apply of the branch would overwrite. */
  undoes: ReviewItem[];
  /** Drift that the branch writes into the code. */
  keeps: ReviewItem[];
  notChecked: NotChecked[];
}

export interface Review {
  formatVersion: 1;
  base: string;
  head: string;
  /** Only those that the branch affects. */
  stacks: StackReview[];
}
