import { readState } from "../../backends/backend";
import type { StateSource } from "../../backends/contract";
import { type StateLocation, stateLocationSchema } from "../../backends/location";
import { isUserError } from "../../base/user-error";
import type { State } from "../../terraform/state";
import { backendOf } from "../connections/stored";
import type { Backend, Stack } from "../db/client";

export type StackWithBackend = Stack & { backend: Backend | null };

export function locationOf({ location }: Pick<Stack, "location">): StateLocation {
  return stateLocationSchema.parse(location);
}

/** For a stack that has a state. It holds the backend's secrets in clear text. */
export function sourceOf(stack: StackWithBackend): StateSource {
  return { backend: backendOf(stack.backend!), location: locationOf(stack) };
}

/** For work that can do without the state. The stack's own scan reports why it cannot be read. */
export async function stateIfReadable(stack: StackWithBackend | null | undefined): Promise<State | undefined> {
  if (!stack?.backend) return undefined;
  try {
    return (await readState(sourceOf(stack))).state;
  } catch (error) {
    if (isUserError(error)) return undefined;
    throw error;
  }
}
