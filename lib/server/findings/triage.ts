import { z } from "zod";
import { UserError } from "../../base/user-error";
import { action, byId, id, paging, query } from "../access/operation";
import { type Actor, canEverywhere } from "../access/roles";
import { allowedStacks, notFound, requireStack } from "../access/scope";
import { audit } from "../audit/record";
import { chunks } from "../db/chunks";
import type { Finding } from "../db/client";
import { db, transaction } from "../runtime";
import { requireFindings } from "./access";
import { applyIgnoreRules } from "./ignore-rules";

const ids = z.array(id).min(1, "Choose at least one finding.").max(500);
const ignoring = {
  reason: z.string().trim().min(1, "Say why, for whoever finds this later.").max(1000),
  expiresAt: z.iso
    .datetime({ offset: true })
    .refine((time) => new Date(time) > new Date(), "Choose a time in the future.")
    .optional(),
};

export const assignFindings = action(
  "finding:triage",
  z.object({ ids, userId: id.nullable() }),
  async (actor, { ids, userId }) => {
    const findings = await requireFindings(actor, "finding:triage", ids);
    const user = userId ? await db().user.findUnique({ where: { id: userId } }) : undefined;
    if (user === null) throw notFound("user");
    await transaction(async (tx) => {
      await tx.finding.updateMany({ where: { id: { in: ids } }, data: { assigneeId: userId } });
      await tx.findingEvent.createMany({
        data: findings.map(({ id }) => ({
          findingId: id,
          actorName: actor.name,
          kind: user ? "assigned" : "unassigned",
          text: user?.name,
        })),
      });
    });
  },
);

export const commentOnFindings = action(
  "finding:triage",
  z.object({ ids, text: z.string().trim().min(1, "Write a comment first.").max(5000) }),
  async (actor, { ids, text }) => {
    const findings = await requireFindings(actor, "finding:triage", ids);
    await db().findingEvent.createMany({
      data: findings.map(({ id }) => ({ findingId: id, actorName: actor.name, kind: "comment", text })),
    });
  },
);

function ignoreExactly(
  actor: Actor,
  findings: Finding[],
  terms: { reason: string; expiresAt?: string },
): Promise<void> {
  const rules = findings.map(({ stackId, address, field }) => ({
    stackId,
    address,
    field,
    isPattern: false,
    createdBy: actor.name,
    ...terms,
  }));
  return transaction(async (tx) => {
    for (const data of chunks(rules)) await tx.ignoreRule.createMany({ data });
    for (const stackId of new Set(findings.map((finding) => finding.stackId)))
      await applyIgnoreRules(tx, actor.name, stackId);
    await audit(
      tx,
      actor,
      "findings.ignored",
      { name: findings.length === 1 ? findings[0]!.address : `${findings.length} findings` },
      terms,
    );
  });
}

export const ignoreFindings = action(
  "finding:triage",
  z.object({ ids, ...ignoring }),
  async (actor, { ids, ...terms }) => ignoreExactly(actor, await requireFindings(actor, "finding:triage", ids), terms),
);

/** From here on, only unmanaged resources that appear later are open findings. */
export const acceptBaseline = action("finding:triage", z.object({ stackId: id }), async (actor, { stackId }) => {
  await requireStack(actor, "finding:triage", stackId);
  const findings = await db().finding.findMany({ where: { stackId, state: "open", status: "unmanaged" } });
  await ignoreExactly(actor, findings, { reason: `Baseline of ${new Date().toISOString().slice(0, 10)}` });
  return { accepted: findings.length };
});

async function requireRuleScope(actor: Actor, stackId: string | null | undefined): Promise<void> {
  if (stackId) await requireStack(actor, "finding:triage", stackId);
  else if (!canEverywhere(actor, "finding:triage")) {
    throw new UserError(
      "A rule for every stack needs the operator role on every stack. Choose one stack.",
      "forbidden",
    );
  }
}

const pattern = z.string().trim().min(1, "Give a pattern; * matches anything.").max(500);

export const addIgnoreRule = action(
  "finding:triage",
  z.object({ stackId: id.optional(), address: pattern, field: pattern, ...ignoring }),
  async (actor, rule) => {
    await requireRuleScope(actor, rule.stackId);
    return transaction(async (tx) => {
      const { id } = await tx.ignoreRule.create({ data: { ...rule, isPattern: true, createdBy: actor.name } });
      await applyIgnoreRules(tx, actor.name, rule.stackId);
      await audit(tx, actor, "ignore-rule.added", { id, name: `${rule.address} ${rule.field}` }, rule);
      return { id, ignored: await tx.finding.count({ where: { ignoreRuleId: id } }) };
    });
  },
);

export const removeIgnoreRule = action("finding:triage", byId, async (actor, { id }) => {
  const rule = await db().ignoreRule.findUnique({ where: { id } });
  if (!rule) throw notFound("rule");
  await requireRuleScope(actor, rule.stackId);
  await transaction(async (tx) => {
    await tx.ignoreRule.delete({ where: { id } });
    await applyIgnoreRules(tx, actor.name, rule.stackId ?? undefined);
    await audit(tx, actor, "ignore-rule.removed", { id, name: `${rule.address} ${rule.field}` });
  });
});

export const ignoreRules = query("read", z.object(paging), async (actor, { offset, limit }) => {
  const allowed = await allowedStacks(actor, "read");
  const where = allowed ? { OR: [{ stackId: null }, { stackId: allowed }] } : {};
  const rules = await db().ignoreRule.findMany({
    where,
    include: { stack: { select: { name: true } }, _count: { select: { findings: { where: { stackId: allowed } } } } },
    orderBy: { createdAt: "desc" },
    skip: offset,
    take: limit,
  });
  return {
    items: rules.map(({ _count, stack, ...rule }) => ({ ...rule, stackName: stack?.name, findings: _count.findings })),
    total: await db().ignoreRule.count({ where }),
  };
});
