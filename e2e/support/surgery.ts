/** Runs a surgery in this process, with its journal and vault in memory. */
import type { Stack } from "../../lib/stack/types";
import { executePlan } from "../../lib/surgery/execute/execute";
import type { JournalEntry, Outcome, Vault } from "../../lib/surgery/execute/journal";
import { hashOf } from "../../lib/surgery/plan/fingerprint";
import type { Plan } from "../../lib/surgery/plan/schema";

export function memoryVault(): Vault {
  const items = new Map<string, Buffer>();
  return {
    put: async (id, item, bytes) => void items.set(`${id} ${item}`, bytes),
    get: async (id, item) => items.get(`${id} ${item}`),
  };
}

/** Pass the same `entries` to run it again. */
export function executeInMemory(
  plan: Plan,
  stack: Stack,
  vault: Vault,
  entries: JournalEntry[] = [],
  lockTimeoutMs?: number,
): Promise<Outcome> {
  const journal = { entries: async () => entries, append: async (entry: JournalEntry) => void entries.push(entry) };
  const describeBug = (error: unknown): string => (error as Error).stack!;
  return executePlan({ plan, hash: hashOf(plan), stack, vault, journal, who: "test", describeBug, lockTimeoutMs });
}
