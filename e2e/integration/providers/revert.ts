/** One surgery on many resources, as the server makes them. The command line takes one at a time. */
import { vi } from "vitest";
import { openLocalStack } from "../../../lib/stack/local/open";
import { planSurgery } from "../../../lib/surgery/plan/planner";
import { stubEnvs } from "../../support/stubs";
import { executeInMemory, memoryVault } from "../../support/surgery";

export async function repairInProcess(
  kind: "revert" | "accept",
  dir: string,
  env: Record<string, string>,
  addresses: string[],
) {
  stubEnvs(env);
  const stack = await openLocalStack(dir);
  try {
    const vault = memoryVault();
    const plan = await planSurgery(stack, { kind, targets: addresses.map((target) => ({ target })) }, vault);
    const entries = [];
    return { plan, entries, outcome: await executeInMemory(plan, stack, vault, entries) };
  } finally {
    stack.close();
    vi.unstubAllEnvs();
  }
}
