import type { ScanOptions } from "../scan/types";
import type { Stack } from "../stack/types";
import type { Branch } from "./branch";
import type { StackReview } from "./types";

export interface ReviewOptions extends Pick<ScanOptions, "withActors" | "onProgress" | "signal"> {
  /** A branch's code never runs, so there is no deep review. */
  depth?: "quick" | "full";
}

/** `stack` is opened from trusted code. What cannot be read is in `notChecked`: it rejects only when aborted. */
export async function reviewStack(stack: Stack, _branch: Branch, _options: ReviewOptions = {}): Promise<StackReview> {
  return failedReview(stack.name, "The comparison of a branch is not built yet.");
}

/** For a stack that could not even be opened. */
export function failedReview(stackName: string, reason: string): StackReview {
  return { stackName, undoes: [], keeps: [], notChecked: [{ reason, failed: true, private: true }] };
}
