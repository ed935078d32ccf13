import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { readState } from "../../backends/backend";
import { type StateLocation, stateLocationSchema } from "../../backends/location";
import { Unreachable } from "../../base/unreachable";
import { cloudModule } from "../../clouds";
import { ownershipOf } from "../../stack/ownership";
import { providerUses } from "../../stack/provider-uses";
import type { Ownership } from "../../stack/types";
import type { State } from "../../terraform/state";
import { backendOf } from "../connections/stored";
import type { Prisma } from "../db/client";
import { db } from "../runtime";

const STATES_AT_ONCE = 4;

export interface Holdings {
  owned: Ownership;
  locations: StateLocation[];
  /** The names of stacks whose state could not be read. */
  unread: string[];
}

/** By stack. It lets the scans that were queued together read each other's states once, and not once each. */
const lastRead = new LRUCache<string, { startedAt: number; owned: Ownership }>({
  maxSize: 200_000,
  sizeCalculation: ({ owned }) => owned.length + 1,
  ttl: 30 * 60_000,
});

/** Reads each state afresh, unless it has been read after `since`. */
export async function holdingsOf(where: Prisma.StackWhereInput, since?: Date): Promise<Holdings> {
  const stacks = await db().stack.findMany({
    where: { ...where, backendId: { not: null } },
    include: { backend: true },
  });
  const locations = stacks.map((stack) => stateLocationSchema.parse(stack.location));
  const unread: string[] = [];
  // Waiting for each of a silent backend's states in turn would take minutes.
  const silent = new Set<string | null>();
  const owned = await pLimit(STATES_AT_ONCE).map(stacks, async (stack, index) => {
    const known = lastRead.get(stack.id);
    if (known && since && known.startedAt > since.getTime()) return known.owned;
    try {
      const source = { backend: backendOf(stack.backend!), location: locations[index]! };
      if (!silent.has(stack.backendId)) {
        const read = { startedAt: Date.now(), owned: ownershipOf((await readState(source)).state) };
        lastRead.set(stack.id, read);
        return read.owned;
      }
    } catch (error) {
      if (error instanceof Unreachable && !error.transient) silent.add(stack.backendId);
    }
    unread.push(stack.name);
    return [];
  });
  return { owned: owned.flat(), locations, unread: unread.sort() };
}

/** What is owned by the other stacks in this state's accounts, and by those whose accounts are not known yet. */
export async function ownedByNeighbours(
  stackId: string,
  state: State,
  onDoubt?: (why: string) => void,
  since?: Date,
): Promise<Ownership> {
  const accounts = providerUses(state)
    .filter((use) => !cloudModule(use.cloud).isRecognized)
    .map((use) => use.account);
  const nearby = accounts.every((account) => account !== undefined)
    ? [{ tallies: { some: { account: { in: accounts } } } }, { tallies: { every: { account: "" } } }]
    : undefined;
  const { owned, unread } = await holdingsOf({ id: { not: stackId }, OR: nearby }, since);
  // A count, because whoever reads this stack may not be allowed to know the others' names.
  if (unread.length > 0) onDoubt?.(`${unread.length} of the states that could own it could not be read.`);
  return owned;
}
