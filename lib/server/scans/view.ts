import { z } from "zod";
import { type Report, RESOURCE_STATUSES, type Scope, type StatusCounts } from "../../report/types";
import type { Depth } from "../../stack/types";
import type { Actor, Permission } from "../access/roles";
import { notFound, requireStack } from "../access/scope";
import type { Prisma, Scan } from "../db/client";
import { db } from "../runtime";

export const countsSchema = z.record(z.enum(RESOURCE_STATUSES), z.number());

export const scanViewSchema = z.object({
  id: z.string(),
  stackId: z.string(),
  stackName: z.string(),
  stackKind: z.string(),
  number: z.number().describe("Counts up within the stack."),
  status: z.enum(["queued", "running", "succeeded", "failed", "cancelled"]),
  trigger: z.string(),
  requestedBy: z.string().nullable(),
  progress: z.string().nullable(),
  error: z.string().nullable(),
  commit: z.string().nullable(),
  scope: z
    .object({ addresses: z.array(z.string()) })
    .nullable()
    .describe("Null for a scan of the whole stack."),
  summary: countsSchema.nullable().describe("Of the resources in its scope."),
  queuedAt: z.date(),
  startedAt: z.date().nullable(),
  finishedAt: z.date().nullable(),
});
export type ScanView = z.output<typeof scanViewSchema>;

export const FOR_VIEW = {
  omit: { heading: true, sealedInput: true, evidence: true, attempts: true },
  include: { stack: { select: { name: true, kind: true } } },
} as const;

export function viewOf({ stack, ...row }: Prisma.ScanGetPayload<typeof FOR_VIEW>): ScanView {
  return {
    ...row,
    stackName: stack.name,
    stackKind: stack.kind,
    scope: scopeOf(row) ?? null,
    status: row.status as ScanView["status"],
    summary: row.summary as StatusCounts | null,
  };
}

export async function readView(id: string): Promise<ScanView> {
  return viewOf(await db().scan.findUniqueOrThrow({ where: { id }, ...FOR_VIEW }));
}

export function scopeOf({ scope }: Pick<Scan, "scope">): Scope | undefined {
  return scope === null ? undefined : (JSON.parse(scope) as Scope);
}

export type Heading = Omit<Report, "resources" | "commits">;

export function headingOf(scan: Pick<Scan, "heading"> | null): Heading | undefined {
  return scan?.heading ? (JSON.parse(scan.heading) as Heading) : undefined;
}

export interface ReachedDepth {
  depth: Depth;
  /** A full scan was asked for, and some or all of the resources had at most a quick one. */
  fellBack: boolean;
}

const DEPTH_OF_MODE: Partial<Record<Report["mode"], Depth>> = { sweep: "quick", full: "full", deep: "deep" };

/** Null for what has no depth: an inventory, an audit, a report from the library. */
export function depthReached({ kind }: { kind: string }, heading: Heading | undefined): ReachedDepth | null {
  const depth = heading && kind !== "inventory" && DEPTH_OF_MODE[heading.mode];
  return depth ? { depth, fellBack: heading.diagnostics.some(({ fellBack }) => fellBack) } : null;
}

export async function requireScan(
  actor: Actor,
  permission: Permission,
  id: string,
): Promise<{ scan: Scan; stack: Awaited<ReturnType<typeof requireStack>> }> {
  const scan = await db().scan.findUnique({ where: { id } });
  if (!scan) throw notFound("scan");
  return { scan, stack: await requireStack(actor, permission, scan.stackId, "scan") };
}
