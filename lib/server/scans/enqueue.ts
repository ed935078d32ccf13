import type { Scope } from "../../report/types";
import type { Scan, Tx } from "../db/client";
import { runtime, seal, transaction } from "../runtime";

export const SCAN_JOB = "scan";

export interface ScanOrder {
  trigger: "manual" | "schedule" | "push" | "surgery" | "upload" | "onboarding" | "event" | "review";
  requestedBy?: string;
  /** A posted plan or report, for the stack's runner to use instead of reading the cloud. */
  input?: unknown;
  /** For a reread: its targets, until its report says what they came to. */
  scope?: Scope;
}

/** A scan that is still waiting will see everything a second one would, so it serves both. */
export async function addScan(tx: Tx, stackId: string, order: ScanOrder): Promise<Scan> {
  // The write locks the stack's row, so that two requests take turns.
  const { scanCount } = await tx.stack.update({
    where: { id: stackId },
    data: { scanCount: { increment: 0 } },
    select: { scanCount: true },
  });
  const waiting = order.input
    ? null
    : await tx.scan.findFirst({ where: { stackId, status: "queued", sealedInput: null, scope: null } });
  if (waiting) return waiting;
  await tx.stack.update({ where: { id: stackId }, data: { scanCount: scanCount + 1 }, select: { id: true } });
  return tx.scan.create({
    data: {
      stackId,
      number: scanCount + 1,
      trigger: order.trigger,
      requestedBy: order.requestedBy,
      scope: order.scope && JSON.stringify(order.scope),
      sealedInput: order.input ? seal(order.input) : null,
    },
  });
}

export async function enqueueScans(stackIds: string[], order: ScanOrder): Promise<Scan[]> {
  const scans = await transaction(async (tx) => {
    const added: Scan[] = [];
    // One order for every caller, or two could each hold a row that the other wants.
    for (const stackId of stackIds.toSorted()) added.push(await addScan(tx, stackId, order));
    return added;
  });
  for (const stackId of stackIds) await runtime().queue.send(SCAN_JOB, stackId);
  return scans;
}
