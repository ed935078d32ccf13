import type { LockInfo } from "../../backends/lock-info";
import { retry } from "../../base/retry";
import type { KnownSecrets } from "../../secrets/known-secrets";
import { Superseded, type Journal, type JournalEntry, type Outcome } from "../../surgery/execute/journal";
import { endedLockOf } from "../../surgery/execute/state-lock";
import { SYSTEM } from "../access/roles";
import { toJson, type Surgery, type Tx } from "../db/client";
import { pollSoon } from "../reviews/queue";
import { db, transaction } from "../runtime";
import { addScan } from "../scans/enqueue";
import { secretsOfStackId } from "../stacks/secret-variables";
import { recordEvent } from "./events";
import { BRANCH_KINDS, isAmong } from "./status";

/** Long enough for the database to restart. */
const APPEND_ATTEMPTS = 15;
/** Long enough for a request that was cut off to have landed. */
const LATE_LOCK_MS = 120_000;

export async function entriesOf(surgeryId: string): Promise<JournalEntry[]> {
  const steps = await db().surgeryStep.findMany({ where: { surgeryId }, orderBy: { number: "asc" } });
  return steps.map(({ entry }) => entry as unknown as JournalEntry);
}

export async function endedLocksOf(stackId: string): Promise<LockInfo[]> {
  const surgeries = await db().surgery.findMany({
    where: { stackId, finishedAt: { not: null }, kind: { notIn: [...BRANCH_KINDS] } },
    select: { steps: { orderBy: { number: "asc" } } },
  });
  return surgeries.flatMap(
    ({ steps }) => endedLockOf(steps.map(({ entry }) => entry as unknown as JournalEntry)) ?? [],
  );
}

/** Good only for the attempt that `surgery` shows. Its last entry also ends the surgery, in one transaction. */
export async function journalOf(surgery: Surgery, leaseLost: AbortSignal): Promise<Journal> {
  const { id: surgeryId, attempts } = surgery;
  const entries = await entriesOf(surgeryId);
  const secrets = await secretsOfStackId(surgery.stackId);
  let number = entries.length;

  async function write(tx: Tx, entry: JournalEntry): Promise<void> {
    const { count } = await tx.surgery.updateMany({ where: { id: surgeryId, attempts }, data: { attempts } });
    if (count === 0) throw new Superseded();
    // An earlier try may have been committed with its answer lost.
    if (await tx.surgeryStep.findUnique({ where: { surgeryId_number: { surgeryId, number } } })) return;
    await tx.surgeryStep.create({ data: { surgeryId, number, entry: toJson(entry) } });
    if (entry.step === "finish") await finish(tx, surgery, entry.data as Outcome);
  }

  return {
    entries: async () => entries,
    async append(entry) {
      const store = async () => {
        if (leaseLost.aborted) throw new Superseded();
        await transaction((tx) => write(tx, withoutSecrets(entry, secrets)));
      };
      await retry(store, {
        attempts: APPEND_ATTEMPTS,
        longestWaitMs: 2000,
        when: (error) => !(error instanceof Superseded),
      });
      number++;
    },
  };
}

/** Only the outcome is shown of an entry's data. The rest is for recovery, which needs it as it is. */
function withoutSecrets(entry: JournalEntry, secrets: KnownSecrets): JournalEntry {
  return entry.step === "finish" ? secrets.hideIn(entry) : { ...entry, label: secrets.text(entry.label) };
}

async function finish(tx: Tx, surgery: Surgery, outcome: Outcome): Promise<void> {
  const { status, message, branch } = outcome;
  const lockCheckAt = isAmong(BRANCH_KINDS, surgery.kind) ? null : new Date(Date.now() + LATE_LOCK_MS);
  // What blocked it may be newer than the last review.
  const wantsReview = status === "blocked";
  const data = { status, message, outcome: toJson(outcome), finishedAt: new Date(), lockCheckAt, wantsReview };
  await tx.surgery.updateMany({ where: { id: surgery.id }, data });
  await recordEvent(tx, SYSTEM, surgery, status, { message, branch });
  const request = branch && surgery.reviewId && (await tx.review.findUnique({ where: { id: surgery.reviewId } }));
  if (request) await pollSoon(tx, request.repositoryId);
  if (!outcome.branch && status !== "blocked" && status !== "timed-out") {
    await addScan(tx, surgery.stackId, { trigger: "surgery", requestedBy: surgery.requestedBy });
  }
}
