import { z } from "zod";
import { UserError } from "../../base/user-error";
import type { AuditDetails } from "../../pipeline/scan-report";
import type { VersionRow } from "../../pipeline/types";
import { sutureSourceSchema } from "../../pipeline/init/suture-source";
import { action, byId, id, nothing, query } from "../access/operation";
import { type Actor, canEverywhere } from "../access/roles";
import { allowedStacks, permissionsOn, requireStack, type StackIds } from "../access/scope";
import { repositoriesVisibleWith, requireVisibleRepository } from "../connections/repositories";
import { repositoryConfigOf } from "../connections/stored";
import { readTask, startTask } from "../jobs/tasks";
import { db } from "../runtime";
import { enqueueScans } from "../scans/enqueue";
import { headingOf } from "../scans/view";
import type { Health } from "../stacks/settings";
import { auditStackOf, findAuditStack } from "./audit-stack";
import { generatePipelineTask } from "./generate-task";

/** An audit, and a generated pipeline, cover every root of the repository. */
async function requireWhole(actor: Actor, id: string): Promise<void> {
  await requireVisibleRepository(actor, id);
  if (canEverywhere(actor, "scan:run")) return;
  throw new UserError(
    "This covers the whole repository, so it needs the operator role with no limits. Ask an admin.",
    "forbidden",
  );
}

/** The version that last wrote each of the repository's states, as its last scan saw it. */
async function stateVersions(repositoryId: string, allowed?: StackIds): Promise<VersionRow[]> {
  const stacks = await db().stack.findMany({
    where: { id: allowed, repositoryId, kind: "terraform" },
    select: { name: true, reportScanId: true },
    orderBy: { name: "asc" },
    take: 500,
  });
  const scans = await db().scan.findMany({
    where: { id: { in: stacks.flatMap(({ reportScanId }) => reportScanId ?? []) } },
    select: { id: true, heading: true },
  });
  const versions = new Map(scans.map((scan) => [scan.id, headingOf(scan)?.state?.terraformVersion]));
  return stacks.map(({ name, reportScanId }) => ({
    source: "state",
    name,
    version: versions.get(reportScanId ?? "") ?? null,
  }));
}

export const repositoryList = query("read", nothing, async (actor) => {
  const allowed = await allowedStacks(actor, "read");
  const open = { select: { findings: { where: { state: "open" } } } };
  const rows = await db().repository.findMany({
    where: repositoriesVisibleWith(allowed),
    include: {
      stacks: { where: { id: allowed }, select: { kind: true, health: true, lastScanAt: true, _count: open } },
    },
    orderBy: { name: "asc" },
  });
  return rows.map((row) => {
    const audit = row.stacks.find(({ kind }) => kind === "pipeline");
    return {
      id: row.id,
      name: row.name,
      branch: repositoryConfigOf(row).branch,
      stacks: row.stacks.length - Number(audit !== undefined),
      audit: audit
        ? { health: audit.health as Health, lastScanAt: audit.lastScanAt, open: audit._count.findings }
        : null,
    };
  });
});

export const repository = query("read", byId, async (actor, { id }) => {
  const { repository: row, allowed } = await requireVisibleRepository(actor, id);
  const stacks = await db().stack.findMany({
    where: { id: allowed, repositoryId: id, kind: { not: "pipeline" } },
    select: { id: true, name: true, root: true, workspace: true, health: true, lastScanAt: true },
    orderBy: { name: "asc" },
  });
  return {
    id,
    name: row.name,
    branch: repositoryConfigOf(row).branch,
    stacks: stacks.map((stack) => ({ ...stack, health: stack.health as Health })),
    canAudit: canEverywhere(actor, "scan:run"),
  };
});

/** Null before the first audit. Its findings are those of `stackId`. */
export const pipelineAudit = query("read", byId, async (actor, { id }) => {
  const { allowed } = await requireVisibleRepository(actor, id);
  const found = await findAuditStack(id);
  if (!found) return null;
  if (allowed && !allowed.in.includes(found.id)) {
    throw new UserError(
      `The audit covers the whole repository, which your role does not. An admin can give ${found.name} a label that it covers.`,
      "forbidden",
    );
  }
  const stack = await requireStack(actor, "read", found.id);
  const heading = headingOf(await db().scan.findUnique({ where: { id: stack.reportScanId ?? "" } }));
  const details = (heading as { pipeline?: AuditDetails } | undefined)?.pipeline;
  return {
    stackId: stack.id,
    health: stack.health as Health,
    lastError: stack.lastError,
    lastScanAt: stack.lastScanAt,
    reportScanId: stack.reportScanId,
    commit: heading?.commit ?? null,
    permissions: permissionsOn(actor, stack),
    details: details ? { ...details, versions: [...details.versions, ...(await stateVersions(id, allowed))] } : null,
  };
});

export const auditRepository = action("scan:run", byId, async (actor, { id }) => {
  await requireWhole(actor, id);
  const stack = await auditStackOf(id);
  const [scan] = await enqueueScans([stack.id], { trigger: "manual", requestedBy: actor.name });
  return { stackId: stack.id, scanId: scan!.id };
});

export const startWritingPipeline = action(
  "scan:run",
  z.object({ id, system: z.enum(["github", "gitlab"]), sutureSource: sutureSourceSchema.optional() }),
  async (actor, input) => {
    await requireWhole(actor, input.id);
    return startTask(actor, generatePipelineTask, input);
  },
);

export const writtenPipeline = query("scan:run", byId, (actor, { id }) => readTask(actor, generatePipelineTask, id));
