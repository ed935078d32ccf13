/** An edit to shared code is also a change to each stack that it reaches, which that stack's policy must allow. */
import { isUserError } from "../../base/user-error";
import type { Stack } from "../../stack/types";
import { parseAddress, type InstanceAddress } from "../../terraform/address";
import type { Plan, Subject } from "../plan/schema";

/** The names of the other stacks, and the folders of roots that are no stack. */
export function reachedBy({ shared, stackName }: Pick<Plan, "shared" | "stackName">): string[] {
  return [...new Set(shared.map(({ stack }) => stack))].filter((name) => name !== stackName);
}

/** The other instances that the edit changes in one stack. Each field is given the values of the edit that was asked for. */
export async function subjectsReached(plan: Plan, name: string, stack?: Stack): Promise<Subject[]> {
  const reached = plan.shared.flatMap(({ stack, address, fields }) =>
    stack === name && address ? [{ address, fields }] : [],
  );
  if (reached.length === 0) return [];
  const asked = plan.subjects.flatMap(({ changes }) => changes);
  const { crnFromState } = await import("../plan/planning");
  // Without a CRN, a policy that protects by CRN blocks.
  const snapshot = await stack
    ?.snapshot()
    .catch((error: unknown) => (isUserError(error) ? undefined : Promise.reject(error)));
  return reached.map(({ address, fields }) => {
    const instance = snapshot?.state.instances.get(address as InstanceAddress);
    const changes = asked.filter(({ field }) => fields.some((other) => `${other}.`.startsWith(`${field}.`)));
    const others = fields.filter((other) => !changes.some(({ field }) => `${other}.`.startsWith(`${field}.`)));
    return {
      address,
      type: parseAddress(address).type,
      crn: instance && crnFromState(instance, snapshot!.state),
      action: "update",
      changes: [...changes, ...others.map((field) => ({ field, from: null, to: null }))],
    };
  });
}
