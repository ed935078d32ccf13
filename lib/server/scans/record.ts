import { inScope } from "../../report/scope";
import type { Report, ReportDiagnostic, ResourceResult } from "../../report/types";
import { recordOccurrences } from "../audit/occurrences";
import { type Prisma, type Scan, type Stack, toJson, type Tx } from "../db/client";
import { type Answer, answerOf } from "../events/answer";
import { attribute } from "../events/attribute";
import type { Pace } from "../events/pacing";
import { isReread, lockStack, rereadSince } from "../events/rereads";
import { settleRereads } from "../events/settle";
import { noteUnannounced } from "../events/unannounced";
import { storeFileRules } from "../findings/file-rules";
import { recordFindings } from "../findings/record";
import { failedScanNotice, findingsNotice } from "../notifications/notices";
import { notify } from "../notifications/notify";
import { reviewAgainAfterScan } from "../reviews/queue";
import { db, seal, transaction } from "../runtime";
import { warnOfReplacedState } from "../stacks/warnings";
import { noteApply } from "../timeline/milestones";
import { prepareEvidence, storeEvidence } from "./evidence";
import {
  keyOf,
  prepareVersions,
  resultOf,
  storeVersions,
  tallySearchedAccounts,
  withKnownAccounts,
} from "./resource-versions";
import type { ScanResult } from "./runner";
import { lastWholeScan } from "./stored-report";
import { type Heading, headingOf } from "./view";

/** Gives the stack only if this attempt is still the one running, so that a result is stored once. */
async function finish(tx: Tx, scan: Scan, data: Prisma.ScanUpdateManyMutationInput): Promise<Stack | undefined> {
  const { count } = await tx.scan.updateMany({
    where: { id: scan.id, status: "running", attempts: scan.attempts },
    data: { ...data, progress: null, sealedInput: null, finishedAt: new Date() },
  });
  return count === 1 ? tx.stack.findUniqueOrThrow({ where: { id: scan.stackId } }) : undefined;
}

/** Takes a reread out of the history, and gives its number back. False if this attempt is no longer the one running. */
async function discard(tx: Tx, { id, stackId, number, attempts }: Scan): Promise<boolean> {
  await lockStack(tx, stackId);
  if ((await tx.scan.deleteMany({ where: { id, status: "running", attempts } })).count === 0) return false;
  await tx.stack.updateMany({ where: { id: stackId, scanCount: number }, data: { scanCount: number - 1 } });
  return true;
}

/** PostgreSQL cannot store a NUL, and a tag can hold one. */
function withoutNul<T>(value: T): T {
  const text = JSON.stringify(value);
  if (!text.includes("\\u0000")) return value;
  return JSON.parse(text.replace(/\\(?:u0000|.)/g, (escape) => (escape === "\\u0000" ? "\uFFFD" : escape))) as T;
}

/** Reports that are made elsewhere can arrive out of order. Gives those that began after this one. */
async function newerReports({ stackId }: Scan, { startedAt }: Report): Promise<Pick<Heading, "scope">[]> {
  const scans = await db().scan.findMany({
    where: { stackId, status: "succeeded", finishedAt: { gte: new Date(startedAt) } },
    select: { heading: true },
  });
  const stored = scans
    .flatMap((scan) => headingOf(scan) ?? [])
    .filter((heading) => Date.parse(heading.startedAt) > Date.parse(startedAt));
  // A reread that changed nothing left no scan, and is newer evidence all the same.
  const addresses = await rereadSince(stackId, new Date(startedAt));
  return addresses.length > 0 ? [...stored, { scope: { addresses } }] : stored;
}

function problemIn(resources: ResourceResult[], diagnostics: ReportDiagnostic[] = []): string | undefined {
  const warning = diagnostics.find(({ incomplete }) => incomplete) ?? diagnostics.find(({ fellBack }) => fellBack);
  return resources.find(({ failed }) => failed)?.reason ?? warning?.message;
}

/** A scan of a part cannot clear what is wrong with the rest, nor stand in for the report of the whole. */
async function standingAfter(tx: Tx, stack: Stack, scan: Scan, report: Report): Promise<Prisma.StackUpdateInput> {
  const healthWith = (problem?: string) => ({ health: problem ? "partial" : "ok", lastError: problem ?? null });
  const own = problemIn(report.resources, report.diagnostics);
  if (!report.scope) return { ...healthWith(own), reportScanId: scan.id };

  const whole = await lastWholeScan(tx, scan);
  const reportScanId = whole?.id ?? scan.id;
  if (stack.health === "failed") return { reportScanId };
  if (!whole) return { ...healthWith(own ?? "Only a part of this stack has been scanned."), reportScanId };
  const failed = await tx.resourceVersion.findMany({
    where: { stackId: stack.id, toScan: null, result: { contains: '"failed":true' } },
    select: { result: true },
  });
  return healthWith(own ?? problemIn(failed.map(resultOf), headingOf(whole)?.diagnostics));
}

/** An event can come after a scheduled scan has found its change. It then only adds a name. */
async function recordUnchanged(tx: Tx, scan: Scan, answer: Answer): Promise<void> {
  if (!(await discard(tx, scan))) return;
  if ((await attribute(tx, scan, answer)).size > 0)
    await recordOccurrences(
      tx,
      await tx.stack.update({ where: { id: scan.stackId }, data: { lastRereadAt: new Date() } }),
    );
  await noteUnannounced(tx, scan, answer);
  await answer.settle(tx);
}

/** `asked` is what events had asked for when the scan began. */
export async function recordResult(scan: Scan, result: ScanResult, asked: Pace[] = []): Promise<void> {
  const read = await withKnownAccounts(scan.stackId, withoutNul(result.report));
  const answer = await answerOf(scan, asked, { ...result, report: read });
  const given = answer.report;
  if (!given) return transaction((tx) => recordUnchanged(tx, scan, answer));
  const newer = scan.sealedInput ? await newerReports(scan, given) : [];
  if (newer.some(({ scope }) => !scope)) {
    const error = "A newer report of this stack had already arrived.";
    return void (await transaction((tx) => finish(tx, scan, { status: "cancelled", error })));
  }
  const listed = new Set(given.resources.map(keyOf));
  const speaksFor = (key: string): boolean =>
    (listed.has(key) || inScope(given.scope, key)) && !newer.some(({ scope }) => inScope(scope, key));
  const report = { ...given, resources: given.resources.filter((resource) => speaksFor(keyOf(resource))) };
  const { resources, commits, ...heading } = report;
  const versions = prepareVersions(resources);
  const evidence = prepareEvidence(withoutNul(result.evidence), commits);
  const memory = result.memory === undefined ? undefined : { sealed: seal(result.memory) };

  await transaction(async (tx) => {
    const stack = await finish(tx, scan, {
      status: "succeeded",
      commit: report.commit,
      summary: toJson(report.summary),
      scope: report.scope && JSON.stringify(report.scope),
      heading: JSON.stringify(heading),
      evidence: evidence.hash,
    });
    if (!stack) return;
    await storeVersions(tx, scan, versions, speaksFor);
    if (stack.kind === "inventory") await tallySearchedAccounts(tx, stack.id, report);
    await storeEvidence(tx, scan, evidence);
    if (newer.length === 0) await storeFileRules(tx, stack.id, report.ignoreRules);
    const opened = await recordFindings(tx, { scan, report, speaksFor, recheck: result.recheck });
    const actors = await attribute(tx, scan, answer);
    await noteUnannounced(tx, scan, answer);
    await recordOccurrences(tx, stack);
    await reviewAgainAfterScan(tx, stack);
    // A report that was overtaken rightly holds an older state.
    if (newer.length === 0) await warnOfReplacedState(tx, scan, report);
    await noteApply(tx, scan, report);
    await tx.stack.update({
      where: { id: stack.id },
      data: {
        ...(await standingAfter(tx, stack, scan, report)),
        [isReread(scan) ? "lastRereadAt" : "lastScanAt"]: new Date(),
        memory: memory && { upsert: { create: memory, update: memory } },
      },
    });
    const told = opened.map((finding) => ({ ...finding, actor: actors.get(finding.id) }));
    if (told.length > 0) await notify(tx, `findings:${scan.id}`, stack, findingsNotice(stack, told));
    await answer.settle(tx);
  });
}

/** It says nothing of the rest of the stack, and is tried again. */
export async function recordFailedReread(scan: Scan, asked: Pace[]): Promise<void> {
  await transaction(async (tx) => {
    if (await discard(tx, scan)) await settleRereads(tx, scan.stackId, { asked, outcomeOf: () => "failed" });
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
