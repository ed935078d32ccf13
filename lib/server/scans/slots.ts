/**
 * Keeps a quarter of a worker's scan slots out of the reach of any one repository, backend or account, so that one
 * which never answers cannot hold up the stacks that do not need it. A connection is named by its row's id.
 */
import { AsyncLocalStorage } from "node:async_hooks";
import { LRUCache } from "lru-cache";
import { db, runtime } from "../runtime";

interface Slot {
  /** What the scan is waiting on at this stage. */
  using: Set<string>;
  needs: Set<string>;
  /** Ends the scan and puts it back in the queue. */
  giveWay(): void;
}

const slots = new Map<string, Slot>();
const current = new AsyncLocalStorage<Slot>();

/** By stack, in the order that a scan uses them. A first scan adds its accounts as it meets them. */
const needs = new LRUCache<string, Set<string>>({
  max: 20_000,
  ttl: 10 * 60_000,
  ignoreFetchAbort: true,
  async fetchMethod(id) {
    const stack = await db().stack.findUnique({
      where: { id },
      select: { repositoryId: true, backendId: true, accountId: true, tallies: { select: { account: true } } },
    });
    const cloudId = { in: stack?.tallies.map(({ account }) => account) ?? [] };
    const accounts = await db().account.findMany({ where: { cloudId }, select: { id: true } });
    const ids = [stack?.repositoryId, stack?.backendId, stack?.accountId, ...accounts.map((account) => account.id)];
    return new Set(ids.filter((each) => typeof each === "string"));
  },
});

function isCrowded(connections: Set<string>, self?: Slot): boolean {
  const share = Math.max(1, Math.floor(runtime().config.scanConcurrency * 0.75));
  const rivals = [...slots.values()].filter(
    (slot) => slot !== self && [...slot.using].some((id) => connections.has(id)),
  );
  return rivals.length >= share;
}

export async function hasRoomFor(stackId: string): Promise<boolean> {
  return slots.size === 0 || !isCrowded(await needs.forceFetch(stackId));
}

/** Resolves to the function that frees the slot, or to undefined when the stack must wait. */
export async function takeSlot(stackId: string): Promise<(() => void) | undefined> {
  const wanted = await needs.forceFetch(stackId);
  if (slots.has(stackId) || isCrowded(wanted)) return undefined;
  slots.set(stackId, { using: new Set([...wanted].slice(0, 1)), needs: wanted, giveWay() {} });
  return () => void slots.delete(stackId);
}

/** Lets `work` tell, from any depth, which connections it has come to. */
export function inSlot<T>(stackId: string, giveWay: () => void, work: () => T): T {
  const slot = slots.get(stackId);
  return slot ? current.run(Object.assign(slot, { giveWay }), work) : work();
}

/** The scan that calls this is done with its earlier connections, and waits on these. Outside a scan it does nothing. */
export function waitOn(...connections: string[]): void {
  const slot = current.getStore();
  if (!slot) return;
  const added = connections.filter((id) => !slot.using.has(id));
  slot.using = new Set(connections);
  for (const id of added) slot.needs.add(id);
  if (!added.some((id) => isCrowded(new Set([id]), slot))) return;
  slot.using.clear();
  slot.giveWay();
}
