import { z } from "zod";
import { id } from "../access/operation";
import type { Actor, Permission } from "../access/roles";
import { notFound, requireStack } from "../access/scope";
import type { Finding } from "../db/client";
import { db } from "../runtime";

export const findingIds = z
  .array(id)
  .min(1, "Choose at least one finding.")
  .max(500, "Choose at most 500 findings at a time.");

/** All of them or an error: acting on many at once never silently skips one. */
export async function requireFindings(actor: Actor, permission: Permission, ids: string[]): Promise<Finding[]> {
  const findings = await db().finding.findMany({ where: { id: { in: ids } } });
  if (findings.length !== new Set(ids).size) throw notFound("finding");
  for (const stackId of new Set(findings.map((finding) => finding.stackId)))
    await requireStack(actor, permission, stackId, "finding");
  return findings;
}

export async function requireFinding(actor: Actor, permission: Permission, id: string): Promise<Finding> {
  return (await requireFindings(actor, permission, [id]))[0]!;
}
