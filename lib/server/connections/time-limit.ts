import { withDeadline } from "../../base/cancel";
import { UserError } from "../../base/user-error";

export const CONNECTION_TEST = { limitMs: 14_000 };

/** Someone is waiting at a form, so every request and child process of the test ends at the limit. */
export function withinTestLimit<T>(what: "account" | "backend" | "repository", test: () => Promise<T>): Promise<T> {
  const { limitMs } = CONNECTION_TEST;
  const advice = `Check its address, the network and the proxy${what === "backend" ? ", or narrow its prefix" : ""}.`;
  const tooLate = () =>
    new UserError(`The ${what} did not answer within ${limitMs / 1000} seconds. ${advice}`, "unavailable");
  return withDeadline(limitMs, tooLate, test);
}
