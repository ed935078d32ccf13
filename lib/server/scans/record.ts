import type { Report } from "../../report/types";
import { recordOccurrences } from "../audit/occurrences";
import { type Prisma, type Scan, type Stack, toJson, type Tx } from "../db/client";
import { recordFindings } from "../findings/record";
import { failedScanNotice, findingsNotice } from "../notifications/notices";
import { notify } from "../notifications/notify";
import { seal, transaction } from "../runtime";
import { prepareEvidence, storeEvidence } from "./evidence";
import { prepareVersions, storeTallies, storeVersions, withKnownAccounts } from "./resource-versions";
import type { ScanResult } from "./runner";
import { headingOf } from "./view";

/** Gives the stack only if this attempt is still the one running, so that a result is stored once. */
async function finish(tx: Tx, scan: Scan, data: Prisma.ScanUpdateManyMutationInput): Promise<Stack | undefined> {
  const { count } = await tx.scan.updateMany({
    where: { id: scan.id, status: "running", attempts: scan.attempts },
    data: { ...data, progress: null, sealedInput: null, finishedAt: new Date() },
  });
  return count === 1 ? tx.stack.findUniqueOrThrow({ where: { id: scan.stackId } }) : undefined;
}

/** PostgreSQL cannot store a NUL, and a tag can hold one. */
function withoutNul<T>(value: T): T {
  const text = JSON.stringify(value);
  if (!text.includes("\\u0000")) return value;
  return JSON.parse(text.replace(/\\(?:u0000|.)/g, (escape) => (escape === "\\u0000" ? "\uFFFD" : escape))) as T;
}

/** Reports that are made elsewhere can arrive out of order.  */
async function isOvertaken(tx: Tx, { stackId }: Scan, report: Report): Promise<boolean> {
  const last = await tx.scan.findFirst({ where: { stackId, status: "succeeded" }, orderBy: { number: "desc" } });
  return Date.parse(headingOf(last)?.startedAt ?? "") > Date.parse(report.startedAt);
}

export async function recordResult(scan: Scan, result: ScanResult): Promise<void> {
  const report = await withKnownAccounts(scan.stackId, withoutNul(result.report));
  const { resources, commits, ...heading } = report;
  const versions = prepareVersions(resources);
  const evidence = prepareEvidence(withoutNul(result.evidence), commits);
  const memory = result.memory === undefined ? undefined : { sealed: seal(result.memory) };
  const problem =
    resources.find(({ failed }) => failed)?.reason ?? report.diagnostics.find(({ incomplete }) => incomplete)?.message;

  await transaction(async (tx) => {
    if (scan.sealedInput && (await isOvertaken(tx, scan, report))) {
      return void (await finish(tx, scan, {
        status: "cancelled",
        error: "A newer report of this stack had already arrived.",
      }));
    }
    const stack = await finish(tx, scan, {
      status: "succeeded",
      commit: report.commit,
      summary: toJson(report.summary),
      heading: JSON.stringify(heading),
      evidence: evidence.hash,
    });
    if (!stack) return;
    if (await storeVersions(tx, scan, versions)) await storeTallies(tx, stack.id, resources);
    await storeEvidence(tx, scan, evidence);
    const opened = await recordFindings(tx, scan, report);
    await recordOccurrences(tx, stack);
    await tx.stack.update({
      where: { id: stack.id },
      data: {
        health: problem === undefined ? "ok" : "partial",
        lastError: problem ?? null,
        lastScanAt: new Date(),
        reportScanId: scan.id,
        memory: memory && { upsert: { create: memory, update: memory } },
      },
    });
    if (opened.length > 0) await notify(tx, `findings:${scan.id}`, stack, findingsNotice(stack, opened));
  });
}

/** Earlier results stay as they are. */
export async function recordFailure(scan: Scan, message: string): Promise<void> {
  const error = withoutNul(message);
  await transaction(async (tx) => {
    const stack = await finish(tx, scan, { status: "failed", error });
    if (!stack) return;
    await tx.stack.update({
      where: { id: stack.id },
      data: { health: "failed", lastError: error, lastScanAt: new Date() },
    });
    await notify(tx, `scan-failed:${scan.id}`, stack, failedScanNotice(stack, error));
  });
}
