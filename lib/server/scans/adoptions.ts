/** What stacks are about to import. The latest scan of each is the record, so a removed import block ends it. */
import type { Report, ResourceResult } from "../../report/types";
import { UNNAMED_STACK } from "../../stack/ownership";
import { importOf } from "../../stack/pending-imports";
import type { PendingImport } from "../../stack/types";
import type { Grant } from "../access/roles";
import { canOnStack, labelsOf, type Scoped } from "../access/scope";
import type { Scan, Stack } from "../db/client";
import { db } from "../runtime";
import { enqueueScans } from "./enqueue";
import { resultOf } from "./resource-versions";

type Importer = Pick<Stack, "id" | "name"> & Scoped;

export async function awaitedImports(): Promise<(PendingImport & { stack: Importer })[]> {
  const versions = await db().resourceVersion.findMany({
    where: { toScan: null, status: "adopted" },
    include: { stack: { select: { id: true, name: true, labels: true, tallies: { select: { account: true } } } } },
    orderBy: { stack: { name: "asc" } },
  });
  return versions.flatMap((version) => {
    const { type, importAs, account, region } = resultOf(version);
    return importAs?.id ? [{ type, id: importAs.id, account, region, stack: version.stack }] : [];
  });
}

/**
 * An unmanaged resource stays so until the apply. It names the stack that will import it, if every role that covers the
 * inventory covers that stack too.
 */
export async function withAdoptions(report: Report, inventory: Pick<Stack, "labels">): Promise<Report> {
  const imports = await awaitedImports();
  const marked = (resource: ResourceResult): ResourceResult => {
    const stack = resource.status === "unmanaged" && importOf(resource, imports)?.stack;
    if (!stack) return resource;
    const narrowest: Grant = { role: "viewer", accounts: [resource.account ?? ""], labels: labelsOf(inventory) };
    return { ...resource, adoptedBy: canOnStack({ grants: [narrowest] }, "read", stack) ? stack.name : UNNAMED_STACK };
  };
  return imports.length > 0 ? { ...report, resources: report.resources.map(marked) } : report;
}

/** When a scan sees an import block come or go, the inventories that may list its resource are out of date. */
export async function followAdoptions({ stackId, number }: Scan): Promise<void> {
  const moved = await db().resourceVersion.findMany({
    where: { stackId, status: "adopted", OR: [{ fromScan: number }, { toScan: number }] },
    select: { account: true },
  });
  if (moved.length === 0) return;
  const accounts = moved.map(({ account }) => account);
  const inventories = await db().stack.findMany({
    where: { kind: "inventory", tallies: { some: accounts.includes("") ? {} : { account: { in: accounts } } } },
    select: { id: true },
  });
  await enqueueScans(
    inventories.map(({ id }) => id),
    { trigger: "surgery" },
  );
}
