import { z } from "zod";
import { id, paging, query } from "../access/operation";
import type { Actor } from "../access/roles";
import { allowedStacks, notFound, permissionsOn, requireStack, type StackIds } from "../access/scope";
import type { Scan } from "../db/client";
import { openedBy, withActors } from "../findings/detail";
import { FOR_VIEW, viewOf } from "../findings/view";
import { db } from "../runtime";
import { inspect } from "../scans/inspect";
import { asOf, resultOf } from "../scans/resource-versions";
import { scansBefore } from "../scans/stored-report";
import { requireScan } from "../scans/view";
import { accountNodes } from "./account-nodes";
import { treeFilterSchema } from "./filter";
import { stackNodes } from "./stack-nodes";
import { nodesInStack, withKeysOfScan } from "./within-stack";

const part = z.string().max(2000).optional();

/** Only this stack; with `scanId`, as it was then. */
const source = { stackId: id.optional(), scanId: id.optional() };

const treeInput = treeFilterSchema.extend({
  parent: z.object({ account: part, stackId: id.optional(), module: part }).default({}),
  ...source,
  ...paging,
});

async function sourceOf(
  actor: Actor,
  stackId: string | undefined,
  scanId: string | undefined,
): Promise<{ stacks: StackIds; scan?: Scan; isOneStack: boolean }> {
  const scan = scanId ? (await requireScan(actor, "read", scanId)).scan : undefined;
  const only = scan?.stackId ?? (stackId && (await requireStack(actor, "read", stackId)).id);
  return { stacks: only ? { in: [only] } : await allowedStacks(actor, "read"), scan, isOneStack: Boolean(only) };
}

/** One page of one node's children. */
export const tree = query("read", treeInput, async (actor, { parent, stackId, scanId, offset, limit, ...asked }) => {
  const { stacks, ...shown } = await sourceOf(actor, parent.stackId ?? stackId, scanId);
  const filter = await withKeysOfScan({ ...asked, ...shown });
  if (parent.stackId) {
    const stack = await requireStack(actor, "read", shown.scan?.stackId ?? parent.stackId);
    return nodesInStack(stack, parent, filter, { offset, limit });
  }
  const { nodes, partial } =
    parent.account === undefined
      ? await accountNodes(stacks, filter)
      : { nodes: await stackNodes(stacks, parent.account, filter), partial: undefined };
  return { items: nodes.slice(offset, offset + limit), total: nodes.length, partial };
});

/** The values that one of the tree's filters could take. */
export const treeChoices = query(
  "read",
  z.object({ facet: z.enum(["account", "region", "type"]), ...source }),
  async (actor, { facet, stackId, scanId }) => {
    const { stacks, scan } = await sourceOf(actor, stackId, scanId);
    const where = scan ? asOf(scan) : { stackId: stacks, toScan: null };
    const groups = await db().resourceVersion.groupBy({ by: [facet], where });
    const values = groups.map((group) => group[facet]).filter((value) => value && value !== "pipeline");
    return values.sort().map((value) => ({ value }));
  },
);

export const resource = query(
  "read",
  z.object({ stackId: id, key: z.string().max(4000), scanId: id.optional() }),
  async (actor, { stackId, key, scanId }) => {
    const stack = await requireStack(actor, "read", stackId);
    const upTo = scanId ? await db().scan.findFirst({ where: { stackId, id: scanId } }) : { number: stack.scanCount };
    // A scan of another part of the stack holds none of this resource's code.
    const scan = upTo && (await scansBefore(db(), { stackId, number: upTo.number + 1 }))(key);
    const version = scan && (await db().resourceVersion.findFirst({ where: { ...asOf(scan), key } }));
    if (!scan || !version) throw notFound("resource");
    const findings = await db().finding.findMany({ where: { stackId, address: key }, ...FOR_VIEW });
    return {
      inspection: await inspect(
        actor,
        stack,
        scan,
        withActors(resultOf(version), findings.filter(await openedBy(scan))),
      ),
      findings: findings.map(viewOf),
      stackName: stack.name,
      stackKind: stack.kind,
      stackError: !scanId && stack.health === "failed" ? stack.lastError : null,
      scannedAt: scan.finishedAt,
      permissions: permissionsOn(actor, stack),
    };
  },
);
