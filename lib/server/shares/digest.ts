import { z } from "zod";
import { UserError } from "../../base/user-error";
import type { Digest, DigestStack } from "../../report/digest";
import { excerptsAt, locationsOf } from "../../report/inspection";
import type { ResourceResult } from "../../report/types";
import { id } from "../access/operation";
import type { Actor, Permission } from "../access/roles";
import { allowedStacks } from "../access/scope";
import type { Finding, Scan, Stack } from "../db/client";
import { requireFinding } from "../findings/access";
import { resourceOf } from "../findings/detail";
import { type FindingFilter, findingFilterSchema, findingsWhere, WORST_FIRST } from "../findings/filter";
import { db } from "../runtime";
import { evidenceFor } from "../scans/evidence";
import { storedReport } from "../scans/stored-report";
import { requireScan } from "../scans/view";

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
  shown: ResourceResult[],
  warning?: string,
): Promise<DigestStack> {
  // A resource with nothing wrong has no relevant line.
  const resources = shown.map(({ ignored: _ignored, ...resource }) =>
    ["in-sync", "unchecked", "adopted"].includes(resource.status) ? { ...resource, source: undefined } : resource,
  );
  const { files, commits } = await evidenceFor(scan, resources);
  return {
    name: stack.name,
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

/** A list of findings must not look complete when a stack that it covers was not read. */
async function unreadStacks(
  { stack, account }: FindingFilter,
  id: { in: string[] } | undefined,
  listed: DigestStack[],
): Promise<DigestStack[]> {
  const stacks = await db().stack.findMany({
    where: {
      id,
      health: { not: "ok" },
      AND: stack?.length ? { id: { in: stack } } : {},
      tallies: account?.length ? { some: { account: { in: account } } } : undefined,
    },
    select: { name: true, health: true },
    orderBy: { name: "asc" },
  });
  return stacks
    .filter(({ name }) => !listed.some((other) => other.name === name))
    .map((row) => ({
      name: row.name,
      warning: warningOf(row),
      scannedAt: null,
      resources: [],
      commits: {},
      files: [],
    }));
}

/** One entry for each scan that last saw some of them, since line numbers belong to that scan's commit. */
async function fromFindings(findings: Finding[]): Promise<DigestStack[]> {
  const byScan = new Map<string, { stackId: string; resources: Map<string, ResourceResult> }>();
  for (const finding of findings) {
    const group = byScan.get(finding.scanId) ?? {
      stackId: finding.stackId,
      resources: new Map<string, ResourceResult>(),
    };
    byScan.set(finding.scanId, group);
    const resource = resourceOf(finding);
    if (finding.state !== "open")
      resource.notes = [...(resource.notes ?? []), `${finding.field || "This finding"} is marked ${finding.state}.`];
    const earlier = group.resources.get(finding.address);
    if (earlier)
      Object.assign(earlier, {
        changes: [...earlier.changes, ...resource.changes],
        notes: [...new Set([...(earlier.notes ?? []), ...(resource.notes ?? [])])],
      });
    else group.resources.set(finding.address, resource);
  }
  const stacks: DigestStack[] = [];
  for (const [scanId, { stackId, resources }] of byScan) {
    const stack = await db().stack.findUniqueOrThrow({ where: { id: stackId } });
    const warning = warningOf(stack);
    stacks.push(
      await digestStack(stack, await db().scan.findUnique({ where: { id: scanId } }), [...resources.values()], warning),
    );
  }
  return stacks;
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
    const { resources, diagnostics } = await storedReport(scan);
    const warning =
      diagnostics
        .map(({ message }) => message)
        .slice(0, 3)
        .join(" ") || undefined;
    return digest(`Scan ${scan.number} of ${stack.name}`, [await digestStack(stack, scan, resources, warning)]);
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
  const state = subject.filter.state === "all" ? "" : `${subject.filter.state} `;
  const stacks = await fromFindings(findings);
  return digest(`${findings.length} ${state}finding${findings.length === 1 ? "" : "s"}`, [
    ...stacks,
    ...(await unreadStacks(subject.filter, allowed, stacks)),
  ]);
}
