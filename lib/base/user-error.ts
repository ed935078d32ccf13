export type ErrorCode =
  "invalid" | "unauthenticated" | "forbidden" | "not-found" | "conflict" | "limit" | "unavailable";

/**
 * An expected failure. Its message names the cause and the fix, holds no secret, and may be shown to anyone who
 * caused it. Any other error is a bug, and a browser sees only a reference id for it.
 */
export class UserError extends Error {
  readonly expected = true;

  constructor(
    message: string,
    readonly code: ErrorCode = "invalid",
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Not `instanceof`: the web bundle and the command line's bundle each hold a copy of the class. */
export function isUserError(error: unknown): error is UserError {
  return error instanceof Error && "expected" in error && error.expected === true;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The error itself, then its cause, and so on. */
export function causesOf(error: unknown): Error[] {
  const chain: Error[] = [];
  for (let link = error; link instanceof Error && !chain.includes(link); link = link.cause) chain.push(link);
  return chain;
}

/** Our own failure, when a library has wrapped it in one of its own. */
export function userErrorIn(error: unknown): UserError | undefined {
  return causesOf(error).find(isUserError);
}
