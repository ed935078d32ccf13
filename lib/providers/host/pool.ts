import { randomUUID } from "node:crypto";
import { currentSignal } from "../../base/cancel";
import { isObject, type Json } from "../../base/json";
import type { HostedProvider, ProviderPool, ProviderSetup } from "../types";
import { ProviderLease } from "./hosted-provider";
import { ProcessGroup } from "./process-group";
import { PROVIDER_BLOCK, SchemaCache } from "./schema-cache";
import { Supervisor } from "./supervisor";

export interface PoolOptions {
  /** Schemas are kept under it. */
  cacheDir: string;
  /** While all providers together use more, idle ones end, the longest idle first. One in use never does. */
  memoryBudgetMb?: number;
  /** How long a provider that nobody holds stays warm. */
  idleMs?: number;
  /** For one read or plan. */
  callTimeoutMs?: number;
}

interface Entry {
  supervisor: Supervisor;
  holders: number;
  idleTimer?: NodeJS.Timeout;
}

export function openProviderPool(options: PoolOptions): ProviderPool {
  const { cacheDir, memoryBudgetMb = 1024, idleMs = 15 * 60_000, callTimeoutMs = 120_000 } = options;
  const unconfigured = new ProcessGroup();
  const schemas = new SchemaCache(cacheDir, unconfigured);
  /** In the order of their last release. */
  const entries = new Map<string, Entry>();
  const ending = new Set<Promise<void>>();

  function evict(key: string, entry: Entry): void {
    entries.delete(key);
    clearTimeout(entry.idleTimer);
    const ended = entry.supervisor.processes.close();
    ending.add(ended);
    void ended.then(() => ending.delete(ended));
  }

  function keepToBudget(): void {
    const sized = [...entries].map(([key, entry]) => ({ key, entry, mb: entry.supervisor.processes.memoryMb() }));
    let total = sized.reduce((sum, { mb }) => sum + mb, 0);
    for (const { key, entry, mb } of sized) {
      if (total <= memoryBudgetMb || entry.holders > 0) continue;
      evict(key, entry);
      total -= mb;
    }
  }

  function release(key: string, entry: Entry, setup: ProviderSetup): void {
    if (--entry.holders > 0 || entries.get(key) !== entry) return;
    if (setup.writable || !entry.supervisor.isWarm) return evict(key, entry);
    entries.delete(key);
    entries.set(key, entry);
    entry.idleTimer = setTimeout(() => evict(key, entry), idleMs).unref();
    keepToBudget();
  }

  async function acquire(setup: ProviderSetup, own?: AbortSignal): Promise<HostedProvider> {
    const signal = currentSignal(own);
    signal?.throwIfAborted();
    unconfigured.closed.throwIfAborted();
    const key = setup.writable ? randomUUID() : keyOf(setup);
    const entry = entries.get(key) ?? { supervisor: new Supervisor(schemas, callTimeoutMs), holders: 0 };
    entries.set(key, entry);
    entry.holders++;
    clearTimeout(entry.idleTimer);
    const lease = new ProviderLease(setup, entry.supervisor, schemas, () => release(key, entry, setup));
    try {
      await entry.supervisor.ready(setup, signal);
    } catch (error) {
      lease.release();
      throw error;
    }
    keepToBudget();
    return lease;
  }

  return {
    acquire,
    schema: (provider, type) => schemas.schema(provider, type),
    settingNames: async (provider) => Object.keys((await schemas.schema(provider, PROVIDER_BLOCK))!.attributes),
    settingsSchema: async (provider) => (await schemas.schema(provider, PROVIDER_BLOCK))!,
    async close() {
      for (const [key, entry] of entries) evict(key, entry);
      await Promise.all([unconfigured.close(), ...ending]);
    },
  };
}

function keyOf({ provider, settings, credentialsKey }: ProviderSetup): string {
  const sorted = (_: string, value: Json): Json =>
    isObject(value)
      ? Object.fromEntries(Object.entries(value).sort(([left], [right]) => (left < right ? -1 : 1)))
      : value;
  return JSON.stringify([provider.source, provider.hash, credentialsKey, settings], sorted);
}
