import { UserError } from "../../errors/user-error";
import { type Prisma, type Scan, type Stack, toJson, type Tx } from "../db/client";
import { recordFindings } from "../findings/record";
import { failedScanNotice, findingsNotice } from "../notifications/notices";
import { notify } from "../notifications/notify";
import { seal, transaction } from "../runtime";
import { prepareEvidence, storeEvidence } from "./evidence";
import { prepareVersions, storeTallies, storeVersions } from "./resource-versions";
import type { ScanResult } from "./runner";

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

export async function recordResult(scan: Scan, result: ScanResult): Promise<void> {
  const report = withoutNul(result.report);
  const { resources, commits, ...heading } = report;
  const versions = prepareVersions(resources);
  const evidence = prepareEvidence(withoutNul(result.evidence), commits);
  const memory = result.memory === undefined ? undefined : { sealed: seal(result.memory) };
  const failedRead = resources.find((resource) => resource.failed);

  await transaction(async (tx) => {
    const stack = await finish(tx, scan, {
      status: "succeeded",
      commit: report.commit,
      summary: toJson(report.summary),
      heading: JSON.stringify(heading),
      evidence: evidence.hash,
    });
    if (!stack) return;
    const previous = stack.reportScanId ? await tx.scan.findUnique({ where: { id: stack.reportScanId } }) : null;
    if (scan.sealedInput && previous?.heading && JSON.parse(previous.heading).startedAt > report.startedAt) {
      throw new UserError("A newer report of this stack has already arrived, so this one was not used.", "conflict");
    }

    if (await storeVersions(tx, scan, versions)) await storeTallies(tx, stack.id, resources);
    await storeEvidence(tx, scan, evidence);
    const opened = await recordFindings(tx, scan, report, result.incomplete ?? false);
    await tx.stack.update({
      where: { id: stack.id },
      data: {
        health: failedRead || result.incomplete ? "partial" : "ok",
        lastError: failedRead?.reason ?? (result.incomplete ? report.diagnostics[0]?.message : null) ?? null,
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
