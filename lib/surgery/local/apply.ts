import { mkdir, open, rm } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { sha256 } from "../../secrets/encryption";
import { describeLocation } from "../../backends/location";
import type { LockInfo } from "../../backends/lock-info";
import { poll } from "../../base/retry";
import { isUserError, UserError } from "../../base/user-error";
import { executePlan } from "../execute/execute";
import { outcomeOf, type JournalEntry, type Outcome } from "../execute/journal";
import { endedLockOf } from "../execute/state-lock";
import { hashOf } from "../plan/fingerprint";
import type { DataFolder } from "./data-folder";
import { optionsOf, readPlanFile, type PlanFile } from "./plan-file";
import { openLocalStack } from "../../stack/local/open";

export interface ApplyOptions {
  data: DataFolder;
  lockTimeoutMs: number;
  signal?: AbortSignal;
  onProgress(message: string): void;
  describeBug(error: unknown): string;
}

/** Runs a plan file once, after settling any surgery on the same state that a crash interrupted. */
export async function applyPlanFile(file: PlanFile, options: ApplyOptions): Promise<Outcome & { repeated: boolean }> {
  const { data, onProgress } = options;
  const deadline = Date.now() + options.lockTimeoutMs;
  const stackFolder = join(data.path, "stacks", sha256(describeLocation(file.plan.location)).slice(0, 32));
  const openFolder = join(stackFolder, "unfinished");
  const turn = await takeTurn(stackFolder, deadline, options);

  async function run(each: PlanFile, settleOnly: boolean): Promise<Outcome> {
    const marker = join(openFolder, `${each.plan.id}.json`);
    const stack = await openLocalStack(each.dir, await optionsOf(each, data));
    const { entries, append } = data.journal(each.plan.id);
    const announce = async (entry: JournalEntry) => {
      await append(entry);
      if (entry.step !== "finish") onProgress(entry.label);
    };
    try {
      await data.write(marker, JSON.stringify(each));
      const outcome = await executePlan({
        ...options,
        plan: each.plan,
        hash: hashOf(each.plan),
        stack,
        journal: { entries, append: announce },
        vault: data.vault,
        who: `${process.env.USER ?? process.env.USERNAME ?? "suture"}@${hostname()}`,
        lockTimeoutMs: Math.max(deadline - Date.now(), 0),
        settleOnly,
        endedLocks: () => endedLocks(data),
      });
      await rm(marker);
      return outcome;
    } finally {
      stack.close();
    }
  }

  try {
    for (const name of await data.list(openFolder)) {
      if (!name.endsWith(".json") || name === `${file.plan.id}.json`) continue;
      try {
        const other = await readPlanFile(join(openFolder, name));
        onProgress(`Settle the interrupted surgery "${other.plan.title}"`);
        onProgress((await run(other, true)).message);
      } catch (error) {
        if (!isUserError(error)) throw error;
        onProgress(`It could not be settled: ${error.message}`);
      }
    }
    const earlier = outcomeOf(await data.journal(file.plan.id).entries());
    return { ...(await run(file, false)), repeated: earlier !== undefined && !earlier.retryable };
  } finally {
    await turn.close();
  }
}

async function endedLocks(data: DataFolder): Promise<LockInfo[]> {
  const locks: LockInfo[] = [];
  for (const planId of await data.list(join(data.path, "surgeries"))) {
    const lock = endedLockOf(await data.journal(planId).entries());
    if (lock) locks.push(lock);
  }
  return locks;
}

/** One surgery at a time per state on this machine. The kernel frees the lock when its holder dies. */
async function takeTurn(folder: string, deadline: number, { data, signal, onProgress }: ApplyOptions) {
  const { tryLock } = await import("fs-native-extensions");
  const handle = await data.guarded(async () => {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    return open(join(folder, "lock"), "a");
  });
  const take = async (attempt: number) => {
    if (tryLock(handle.fd)) return true;
    if (attempt === 1) onProgress("Wait for another surgery on this stack");
    return signal?.aborted ? false : undefined;
  };
  if (await poll(take, { longestWaitMs: 400, withinMs: Math.max(0, deadline - Date.now()) })) return handle;
  await handle.close();
  throw new UserError("Another surgery has this stack locked. Run the plan again when it ends.", "conflict");
}
