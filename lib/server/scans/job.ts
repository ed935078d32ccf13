import { withSignal } from "../../base/cancel";
import { UserError } from "../../base/user-error";
import type { Scan } from "../db/client";
import { beginReread, stacksWithDueRereads } from "../events/begin";
import { isReread, rereadsFor } from "../events/rereads";
import { describeFailure } from "../failure";
import type { Job } from "../jobs/job";
import { log } from "../log";
import { db, runtime } from "../runtime";
import { secretsOfStack, withoutSecretVariables } from "../stacks/secret-variables";
import type { StackKind } from "../stacks/settings";
import { followAdoptions } from "./adoptions";
import { SCAN_JOB } from "./enqueue";
import { recordFailedReread, recordFailure, recordResult } from "./record";
import type { ScanRunner } from "./runner";
import { hasRoomFor, inSlot, takeSlot } from "./slots";

const MAX_ATTEMPTS = 3;
const REPORT_PROGRESS_MS = 400;
const unfinished = { status: { in: ["queued", "running"] } };

/** The job's id is the stack's, so one stack's scans run one after another. */
export function scanJob(runners: Partial<Record<StackKind, ScanRunner>>): Job {
  return {
    name: SCAN_JOB,
    concurrency: () => runtime().config.scanConcurrency,
    interruptible: true,
    admit: takeSlot,
    async due() {
      const scans = await db().scan.findMany({
        where: unfinished,
        select: { stackId: true },
        orderBy: { queuedAt: "asc" },
      });
      const due: string[] = [];
      for (const id of new Set([...(await stacksWithDueRereads()), ...scans.map((scan) => scan.stackId)]))
        if (await hasRoomFor(id)) due.push(id);
      return due;
    },
    async run(stackId, signal) {
      const next =
        (await db().scan.findFirst({ where: { stackId, ...unfinished }, orderBy: { number: "asc" } })) ??
        (await withSignal(signal, () => beginReread(stackId)));
      if (!next) return;
      const [scan] = await db().scan.updateManyAndReturn({
        where: { id: next.id, ...unfinished },
        data: { status: "running", attempts: { increment: 1 }, startedAt: new Date(), progress: "Starting" },
      });
      if (scan) await runScan(scan, runners, signal);
    },
  };
}

async function runScan(
  scan: Scan,
  runners: Partial<Record<StackKind, ScanRunner>>,
  stopped: AbortSignal,
): Promise<void> {
  const stack = await db().stack.findUniqueOrThrow({ where: { id: scan.stackId } });
  const rereads = await rereadsFor(scan);
  const cancelled = new AbortController();
  const signal = AbortSignal.any([stopped, cancelled.signal]);
  const stillOurs = { id: scan.id, status: "running", attempts: scan.attempts };
  let progress = scan.progress;
  // The same write publishes progress and notices a cancellation.
  const reporter = setInterval(() => {
    db()
      .scan.updateMany({ where: stillOurs, data: { progress } })
      .then(({ count }) => count === 0 && cancelled.abort())
      .catch(() => {});
  }, REPORT_PROGRESS_MS);

  try {
    if (scan.attempts > MAX_ATTEMPTS) {
      throw new UserError(
        `The worker stopped during this scan ${MAX_ATTEMPTS} times. Check its log and its memory limit.`,
      );
    }
    const runner = runners[stack.kind as StackKind];
    if (!runner) throw new UserError(`This worker cannot scan a stack of kind ${stack.kind}. Upgrade it.`);
    const run = () => runner({ stack, scan, rereads, signal, progress: (text) => (progress = text) });
    const result = await inSlot(
      stack.id,
      () => cancelled.abort(),
      () => withSignal(signal, run),
    );
    clearInterval(reporter);
    signal.throwIfAborted();
    await recordResult(scan, withoutSecretVariables(stack, result), rereads);
    await followAdoptions(scan);
    log.info({ stack: stack.name, scan: scan.id, summary: result.report.summary }, "scan finished");
  } catch (error) {
    if (signal.aborted) {
      // Unless it was cancelled or taken over, it gave way or was interrupted, which does not count as a try.
      const data = { status: "queued", attempts: scan.attempts - 1, startedAt: null, progress: null };
      return void (await db().scan.updateMany({ where: stillOurs, data }));
    }
    const { message: reason, code } = describeFailure(error);
    const message = secretsOfStack(stack).text(reason);
    // An unexpected error may be the database restarting; the scan stays unfinished, and is run again.
    if (code === "internal" && scan.attempts < MAX_ATTEMPTS) return;
    await (isReread(scan) ? recordFailedReread(scan, rereads) : recordFailure(scan, message));
    log.warn({ stack: stack.name, scan: scan.id, reason: message }, "scan failed");
  } finally {
    clearInterval(reporter);
  }
}
