import { UserError } from "../../base/user-error";
import { inScope } from "../../report/scope";
import { summarize } from "../../report/summary";
import type { Report } from "../../report/types";
import type { Scan, Tx } from "../db/client";
import { db } from "../runtime";
import { readIndex } from "./evidence";
import { asOf, keyOf, resultOf, type ScanRef } from "./resource-versions";
import { headingOf, scopeOf } from "./view";

/** The whole stack as a scan left it: outside its scope, as earlier scans found it. */
export async function stackAsOf(scan: Scan): Promise<Report> {
  const heading = headingOf(scan);
  if (!heading)
    throw new UserError(
      `Scan ${scan.number} is ${scan.status}, so it has no report. Choose one that succeeded.`,
      "conflict",
    );
  const versions = await db().resourceVersion.findMany({
    where: asOf(scan),
    select: { result: true },
    orderBy: [{ rank: "asc" }, { key: "asc" }],
  });
  const resources = versions.map(resultOf);
  const whole = heading.scope ? headingOf(await lastWholeScan(db(), scan)) : undefined;
  return {
    ...heading,
    ...summarize(resources),
    resources,
    commits: (await readIndex(scan)).commits,
    diagnostics: [...heading.diagnostics, ...(whole?.diagnostics ?? [])],
  };
}

/** What the scan itself read. */
export async function storedReport(scan: Scan): Promise<Report> {
  const report = await stackAsOf(scan);
  if (!report.scope) return report;
  const resources = report.resources.filter((resource) => inScope(report.scope, keyOf(resource)));
  return { ...report, ...summarize(resources), resources, diagnostics: headingOf(scan)!.diagnostics };
}

export function lastWholeScan(tx: Tx, { stackId, number }: ScanRef): Promise<Scan | null> {
  return tx.scan.findFirst({
    where: { stackId, status: "succeeded", scope: null, number: { lt: number } },
    orderBy: { number: "desc" },
  });
}

/** Gives a function that finds the last scan before this number to have covered an address. */
export async function scansBefore(tx: Tx, ref: ScanRef): Promise<(address: string) => Scan | undefined> {
  const whole = await lastWholeScan(tx, ref);
  const partial = await tx.scan.findMany({
    where: { stackId: ref.stackId, status: "succeeded", number: { gt: whole?.number, lt: ref.number } },
    orderBy: { number: "desc" },
  });
  const scopes = partial.map(scopeOf);
  return (address) => partial.find((_, index) => inScope(scopes[index], address)) ?? whole ?? undefined;
}
