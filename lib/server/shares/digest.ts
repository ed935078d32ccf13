import { z } from "zod";
import { UserError } from "../../base/user-error";
import type { AuditDetails } from "../../pipeline/scan-report";
import { type Digest, type DigestResource, type DigestStack, joinStacks } from "../../report/digest";
import { excerptsAt, locationsOf } from "../../report/inspection";
import { observationsOf } from "../../report/observations";
import { id } from "../access/operation";
import type { Actor, Permission } from "../access/roles";
import { allowedStacks, type StackIds } from "../access/scope";
import type { Finding, Scan, Stack } from "../db/client";
import { requireFinding } from "../findings/access";
import { openedBy, resourceOf, withActors } from "../findings/detail";
import { type FindingFilter, findingFilterSchema, findingsWhere, WORST_FIRST } from "../findings/filter";
import { findingsByAddress, markOf, marksInScan } from "../findings/marks";
import { db } from "../runtime";
import { evidenceFor } from "../scans/evidence";
import { keyOf } from "../scans/resource-versions";
import { storedReport } from "../scans/stored-report";
import { headingOf, requireScan } from "../scans/view";
import { titleOfList } from "./title";

const MAX_FINDINGS = 5000;

export const subjectSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("scan"), id }),
  z.object({ kind: z.literal("finding"), id }),
  z.object({ kind: z.literal("findings"), filter: findingFilterSchema.prefault({}) }),
]);
export type Subject = z.output<typeof subjectSchema>;

async function digestStack(
  stack: Stack,
  scan: Scan | null,
  shown: DigestResource[],
  warning?: string,
): Promise<DigestStack> {
  // A resource with nothing wrong has no relevant line.
  const resources = shown.map(({ ignored: _ignored, ...resource }) =>
    ["in-sync", "unchecked", "adopted"].includes(resource.status) ? { ...resource, source: undefined } : resource,
  );
  const { files, commits } = await evidenceFor(scan, resources);
  return {
    name: stack.name,
    kind: stack.kind,
    scannedAt: scan?.finishedAt?.toISOString() ?? null,
    commit: scan?.commit ?? undefined,
    warning,
    resources,
    commits: Object.fromEntries(Object.entries(commits).map(([sha, commit]) => [sha, { ...commit, email: "" }])),
    files: excerptsAt(resources.flatMap(locationsOf), files),
  };
}

const WARNINGS: Record<string, string> = {
  failed: "The stack's latest scan failed, so any results are from an earlier one.",
  partial: "Part of the stack could not be read in its latest scan.",
  never: "The stack has not been scanned.",
};
const warningOf = ({ health }: Pick<Stack, "health">): string | undefined => WARNINGS[health];

function notCheckedIn(scan: Scan | null): string[] | undefined {
  const audit = (headingOf(scan) as { pipeline?: AuditDetails } | undefined)?.pipeline;
  return audit?.notChecked.map(({ file, line, message }) =>
    file ? `${file}${line ? `:${line}` : ""}: ${message}` : message,
  );
}

/** A list of findings must not look complete when a stack that it covers was not read, or not all of a pipeline. */
async function withCaveats(
  listed: DigestStack[],
  { stack, account, kind }: FindingFilter,
  id: StackIds,
): Promise<DigestStack[]> {
  const unplaced = account?.includes("") ? [{ tallies: { none: {} } }] : [];
  const covered = await db().stack.findMany({
    where: {
      id,
      kind: kind?.length ? { in: kind } : undefined,
      AND: [
        { OR: [{ health: { not: "ok" } }, { kind: "pipeline" }] },
        stack?.length ? { id: { in: stack } } : {},
        account?.length ? { OR: [{ tallies: { some: { account: { in: account } } } }, ...unplaced] } : {},
      ],
    },
    orderBy: { name: "asc" },
  });
  const stacks = new Map(listed.map((entry) => [entry.name, entry]));
  for (const row of covered) {
    const audited = row.kind === "pipeline" && row.reportScanId;
    const notChecked = audited ? notCheckedIn(await db().scan.findUnique({ where: { id: audited } })) : undefined;
    if (!warningOf(row) && !notChecked?.length) continue;
    stacks.set(row.name, {
      ...(stacks.get(row.name) ?? (await digestStack(row, null, [], warningOf(row)))),
      notChecked,
    });
  }
  return [...stacks.values()];
}

/** Each finding as the scan that last saw it did. */
async function fromFindings(findings: Finding[]): Promise<DigestStack[]> {
  const byScan = new Map<string, { stackId: string; resources: Map<string, DigestResource[]> }>();
  for (const finding of findings) {
    const group = byScan.get(finding.scanId) ?? { stackId: finding.stackId, resources: new Map() };
    byScan.set(finding.scanId, group);
    const resource = { ...resourceOf(finding), findings: [markOf(finding)] };
    group.resources.set(finding.address, [...(group.resources.get(finding.address) ?? []), resource]);
  }
  const parts: DigestStack[] = [];
  for (const [scanId, { stackId, resources }] of byScan) {
    const stack = await db().stack.findUniqueOrThrow({ where: { id: stackId } });
    const joined = [...resources.values()].map((same) => ({
      ...same[0]!,
      changes: same.flatMap(({ changes }) => changes),
      findings: same.flatMap((resource) => resource.findings ?? []),
    }));
    parts.push(
      await digestStack(stack, await db().scan.findUnique({ where: { id: scanId } }), joined, warningOf(stack)),
    );
  }
  return joinStacks(parts);
}

async function fromScan(stack: Stack, scan: Scan): Promise<DigestStack> {
  const { resources, diagnostics, scope } = await storedReport(scan);
  const troubled = resources.filter((resource) => observationsOf(resource).length > 0);
  const [findings, belongs] = [await findingsByAddress(stack.id, troubled.map(keyOf)), await openedBy(scan)];
  const marked = resources.map((resource) => {
    const rows = findings.get(keyOf(resource));
    if (!rows) return resource;
    return { ...withActors(resource, rows.filter(belongs)), findings: marksInScan(resource, scan.id, rows) };
  });
  const isOutdated = scan.id === stack.reportScanId && stack.health === "failed";
  const warnings = [
    ...(isOutdated ? [WARNINGS.failed] : []),
    ...(scope ? ["This scan read only a part of the stack."] : []),
    ...diagnostics.slice(0, 3).map(({ message }) => message),
  ];
  return {
    ...(await digestStack(stack, scan, marked, warnings.join(" ") || undefined)),
    notChecked: notCheckedIn(scan),
  };
}

async function digest(title: string, stacks: DigestStack[]): Promise<Digest> {
  const ids = new Set(stacks.flatMap(({ resources }) => resources.flatMap(({ account }) => account ?? [])));
  const named = await db().account.findMany({
    where: { cloudId: { in: [...ids] } },
    select: { cloudId: true, name: true },
  });
  const accounts = Object.fromEntries(named.map(({ cloudId, name }) => [cloudId!, name]));
  return { formatVersion: 1, title, createdAt: new Date().toISOString(), accounts, stacks };
}

export async function digestOf(actor: Actor, permission: Permission, subject: Subject): Promise<Digest> {
  if (subject.kind === "scan") {
    const { scan, stack } = await requireScan(actor, permission, subject.id);
    return digest(`${stack.kind === "pipeline" ? "Audit" : "Scan"} ${scan.number} of ${stack.name}`, [
      await fromScan(stack, scan),
    ]);
  }
  if (subject.kind === "finding") {
    const finding = await requireFinding(actor, permission, subject.id);
    return digest(`${finding.address} ${finding.field}`.trim(), await fromFindings([finding]));
  }
  const allowed = await allowedStacks(actor, permission);
  const where = findingsWhere(subject.filter, allowed);
  const findings = await db().finding.findMany({ where, orderBy: WORST_FIRST, take: MAX_FINDINGS + 1 });
  if (findings.length > MAX_FINDINGS)
    throw new UserError(`More than ${MAX_FINDINGS} findings match. Narrow the filter.`, "limit");
  const stacks = await withCaveats(await fromFindings(findings), subject.filter, allowed);
  return digest(await titleOfList(findings.length, subject.filter, allowed), stacks);
}
