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

  /** `console.error` would print the cause whole, and that may hold a request or a piece of a state. */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return traceOf(this);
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
function causesOf(error: unknown): Error[] {
  const chain: Error[] = [];
  for (let link = error; link instanceof Error && !chain.includes(link); link = link.cause) chain.push(link);
  return chain;
}

/** Our own failure, when a library has wrapped it in one of its own. */
export function userErrorIn(error: unknown): UserError | undefined {
  return causesOf(error).find(isUserError);
}

/** Fit for a log: the error's stack, then the kind and place of each cause. A cause's message may quote a secret. */
export function traceOf(error: unknown): string {
  const [first, ...causes] = causesOf(error);
  const outlines = causes.map(({ name, message, stack = "", code }: NodeJS.ErrnoException) => {
    const frames = stack.replace(message, "").match(/\n {4}at .*/g) ?? [];
    return `Caused by ${name}${code ? ` (${code})` : ""}${frames.slice(0, 5).join("")}`;
  });
  return [first?.stack ?? String(error), ...outlines].join("\n");
}
