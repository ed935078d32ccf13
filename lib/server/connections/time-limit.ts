import { withDeadline } from "../../base/cancel";
import { UserError } from "../../base/user-error";

export const CONNECTION_TEST = { limitMs: 14_000 };

export class TestTooSlow extends UserError {}

/** Someone is waiting at a form, so every request and child process of the test ends at the limit. */
export function withinTestLimit<T>(what: "account" | "backend" | "repository", test: () => Promise<T>): Promise<T> {
  const { limitMs } = CONNECTION_TEST;
  const message = `The ${what} did not answer within ${limitMs / 1000} seconds. Check its address, the network and the proxy.`;
  return withDeadline(limitMs, () => new TestTooSlow(message, "unavailable"), test);
}
