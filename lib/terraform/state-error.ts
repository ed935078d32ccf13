import { UserError, isUserError } from "../base/user-error";

export type StateProblem = "absent" | "empty" | "truncated" | "invalid" | "version" | "encrypted" | "limit";

/** A state that cannot be used. Its message never quotes the state, which holds secrets. */
export class StateError extends UserError {
  constructor(
    readonly problem: StateProblem,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, problem === "limit" ? "limit" : problem === "absent" ? "not-found" : "invalid", options);
  }
}

export function isStateError(error: unknown): error is StateError {
  return isUserError(error) && "problem" in error;
}

export const STATE_LIMITS = { bytes: 256 * 1024 * 1024, depth: 200, containers: 20_000_000 };

export function checkStateSize(bytes: number, label: string): void {
  if (bytes <= STATE_LIMITS.bytes) return;
  throw new StateError("limit", `${label} is larger than the limit of 256 MB. Split the stack into smaller ones.`);
}

export function absentState(label: string): StateError {
  const fix = "Check the backend's settings and the workspace, or apply the stack first.";
  return new StateError("absent", `There is no state at ${label}. ${fix}`);
}
