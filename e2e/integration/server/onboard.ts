import { expect, vi } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import * as use from "../../../lib/server/registry";

const PATIENCE = { timeout: 120_000, interval: 100 };

/** Discovers a backend's states, and registers them all as suggested. Needs a worker. */
export async function registerAll(backendId: string, repositoryId?: string, scan = true) {
  const task = await use.startDiscovery(SYSTEM, { backendId, repositoryId });
  await vi.waitFor(async () => expect((await use.discovery(SYSTEM, task)).status).not.toBe("pending"), PATIENCE);
  const { states } = (await use.discovery(SYSTEM, task)).result!;
  const stacks = states.map(({ name, location, root }) => ({
    name,
    location,
    root,
    backendId,
    repositoryId: root && repositoryId,
  }));
  const { ids } = await use.registerStacks(SYSTEM, { stacks, scan });
  return Object.fromEntries(states.map((state, index) => [state.name, { ...state, id: ids[index]! }]));
}

export function scansToFinish() {
  return vi.waitFor(async () => expect((await use.scanActivity(SYSTEM, {})).total).toBe(0), PATIENCE);
}
