import type { Json } from "../../base/json";

export type StepName =
  | "policy"
  | "lock"
  | "check"
  | "backup"
  | "write"
  | "drop-digest"
  | "put"
  | "put-digest"
  | "repair"
  | "call"
  | "restore"
  | "give-up"
  | "branch"
  | "change-request"
  | "apply"
  | "verify"
  | "unlock"
  | "recover"
  | "finish";

/** After one of these, something outside may have changed. */
export const EFFECTS: StepName[] = ["write", "call", "branch", "apply"];

/** Written before its step runs. Stored, and shown to people: it holds no secret. */
export interface JournalEntry {
  step: StepName;
  label: string;
  /** ISO 8601. */
  at: string;
  /** What recovery needs to know. */
  data?: Json;
}

/** One surgery's journal. Whoever supplies it sees to it that one executor at a time works on a stack. */
export interface Journal {
  entries(): Promise<JournalEntry[]>;
  /** Durable when it resolves. Rejects with `Superseded` once another executor has taken the surgery over. */
  append(entry: JournalEntry): Promise<void>;
}

export type VaultItem = "state" | "next-state" | "torn-state" | "unsaved-state" | "cloud" | "saved-plan" | "plan";

/** Holds what is secret, by plan id: backups and saved plans. Encrypted at rest, and durable when `put` resolves. */
export interface Vault {
  put(planId: string, item: VaultItem, bytes: Buffer): Promise<void>;
  get(planId: string, item: VaultItem): Promise<Buffer | undefined>;
}

export type Outcome = {
  status: "succeeded" | "stale" | "blocked" | "timed-out" | "failed";
  message: string;
  /** Running the same plan again is safe and may help. */
  retryable: boolean;
  branch?: string;
  commit?: string;
  changeRequestUrl?: string;
};

/** The executor must stop at once and touch nothing more: the locks are now its successor's. */
export class Superseded extends Error {}

/** The result of the last run, unless it was interrupted or there was none. */
export function outcomeOf(entries: readonly JournalEntry[]): Outcome | undefined {
  const last = entries.at(-1);
  return last?.step === "finish" ? (last.data as Outcome) : undefined;
}

/** The items that hold a whole state, the one to prefer first. */
export const STATE_BACKUPS: VaultItem[] = ["unsaved-state", "state"];

/** The state from before the surgery, as it was stored; or the later one that Terraform failed to save. */
export async function stateBackup(vault: Vault, planId: string): Promise<Buffer | undefined> {
  for (const item of STATE_BACKUPS) {
    const bytes = await vault.get(planId, item);
    if (bytes) return bytes;
  }
  return undefined;
}
