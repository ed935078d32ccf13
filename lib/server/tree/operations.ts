import { z } from "zod";
import { RESOURCE_STATUSES } from "../../report/types";
import { id, paging, query } from "../access/operation";
import { allowedStacks, notFound, permissionsOn, requireStack } from "../access/scope";
import { withActors } from "../findings/detail";
import { oneOrMore } from "../findings/filter";
import { FOR_VIEW, viewOf } from "../findings/view";
import { db } from "../runtime";
import { inspect } from "../scans/inspect";
import { asOf, resultOf } from "../scans/resource-versions";
import { scansBefore } from "../scans/stored-report";
import { requireScan } from "../scans/view";
import { accountNodes } from "./account-nodes";
import { stackNodes } from "./stack-nodes";
import { nodesInStack } from "./within-stack";

const part = z.string().max(2000).optional();

const treeInput = z.object({
  parent: z.object({ account: part, stackId: id.optional(), module: part }).default({}),
  /** Only this stack; with `scanId`, as it was then. */
  stackId: id.optional(),
  scanId: id.optional(),
  status: oneOrMore(z.enum(RESOURCE_STATUSES)),
  q: z.string().trim().max(200).optional(),
  ...paging,
});

/** One page of one node's children. */
export const tree = query("read", treeInput, async (actor, { parent, stackId, scanId, offset, limit, ...filter }) => {
  const scan = scanId ? (await requireScan(actor, "read", scanId)).scan : undefined;
  if (parent.stackId) {
    const stack = await requireStack(actor, "read", scan?.stackId ?? parent.stackId);
    return nodesInStack(stack, parent, { ...filter, scan }, { offset, limit });
  }
  const only = scan?.stackId ?? (stackId && (await requireStack(actor, "read", stackId)).id);
  const stacks = only ? { in: [only] } : await allowedStacks(actor, "read");
  const wanted = { ...filter, scan, isOneStack: Boolean(only) };
  const { nodes, partial } =
    parent.account === undefined
      ? await accountNodes(stacks, wanted)
      : { nodes: await stackNodes(stacks, parent.account, wanted), partial: undefined };
  return { items: nodes.slice(offset, offset + limit), total: nodes.length, partial };
});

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
    const findings = await db().finding.findMany({
      where: { stackId, address: key },
      ...FOR_VIEW,
      omit: { ...FOR_VIEW.omit, actor: false },
    });
    // A finding that has regressed since this scan names the actor of a later change.
    const nextScan = await db().scan.findFirst({
      where: { stackId, status: "succeeded", number: { gt: scan.number } },
      orderBy: { number: "asc" },
    });
    const actors = findings.filter(({ openedAt }) => !nextScan?.startedAt || openedAt <= nextScan.startedAt);
    return {
      inspection: await inspect(stack, scan, withActors(resultOf(version), actors)),
      findings: findings.map(({ actor: _actor, ...row }) => viewOf(row)),
      stackName: stack.name,
      stackError: !scanId && stack.health === "failed" ? stack.lastError : null,
      scannedAt: scan.finishedAt,
      permissions: permissionsOn(actor, stack),
    };
  },
);
