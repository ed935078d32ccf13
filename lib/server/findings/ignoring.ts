import { z } from "zod";
import { UserError } from "../../base/user-error";
import { action, byId, id, paging, query } from "../access/operation";
import { type Actor, canEverywhere } from "../access/roles";
import { allowedStacks, notFound, requireStack } from "../access/scope";
import { audit } from "../audit/record";
import { chunks } from "../db/chunks";
import { type Finding, toJson, type Tx } from "../db/client";
import { db, transaction } from "../runtime";
import { findingIds, requireFindings } from "./access";
import { applyIgnoreRules } from "./ignore-rules";
import { seenIn } from "./seen";
import { identityOf } from "./sightings";

export const reasonSchema = z.string().trim().min(1, "Say why, for whoever finds this later.").max(1000);
const ignoring = {
  reason: reasonSchema,
  expiresAt: z.iso
    .datetime({ offset: true })
    .refine((time) => new Date(time) > new Date(), "Choose a time in the future.")
    .optional(),
};

/** Each finding gets one rule for what it shows now, in place of any that it had. */
export async function ignoreExactly(
  tx: Tx,
  actor: Actor,
  findings: Finding[],
  terms: { reason: string; expiresAt?: string },
): Promise<void> {
  if (findings.length === 0) return;
  for (const stackId of new Set(findings.map((finding) => finding.stackId))) {
    const own = findings.filter((finding) => finding.stackId === stackId);
    const identities = new Set(own.map(identityOf));
    const rules = await tx.ignoreRule.findMany({ where: { stackId, isPattern: false } });
    const replaced = rules.filter((rule) => identities.has(identityOf(rule))).map(({ id }) => id);
    for (const ids of chunks(replaced)) await tx.ignoreRule.deleteMany({ where: { id: { in: ids } } });
    for (const batch of chunks(own)) {
      await tx.ignoreRule.createMany({
        data: batch.map((finding) => ({
          stackId,
          address: finding.address,
          field: finding.field,
          isPattern: false,
          seen: toJson(seenIn(finding)),
          createdBy: actor.name,
          ...terms,
        })),
      });
    }
    await applyIgnoreRules(tx, actor.name, stackId);
  }
  const name = findings.length === 1 ? findings[0]!.address : `${findings.length} findings`;
  const subjects = findings.map(({ id, stackId, address }) => ({ stackId, address, findingId: id }));
  await audit(tx, actor, "findings.ignored", { name, subjects }, terms);
}

export const ignoreFindings = action(
  "finding:triage",
  z.object({ ids: findingIds, ...ignoring }),
  async (actor, { ids, ...terms }) => {
    const findings = await requireFindings(actor, "finding:triage", ids);
    const resolved = findings.find(({ state }) => state === "resolved");
    if (resolved) {
      const name = `${resolved.address} ${resolved.field}`.trim();
      throw new UserError(`${name} is resolved, so there is nothing to ignore. Leave it out.`, "conflict");
    }
    await transaction((tx) => ignoreExactly(tx, actor, findings, terms));
  },
);

async function requireRuleScope(actor: Actor, stackId: string | null | undefined, asked?: string): Promise<void> {
  if (stackId) await requireStack(actor, "finding:triage", stackId, asked);
  else if (!canEverywhere(actor, "finding:triage")) {
    throw new UserError(
      "A rule for every stack needs the operator role on every stack. Choose one stack.",
      "forbidden",
    );
  }
}

const pattern = z.string().trim().min(1, "Give a pattern; * matches anything.").max(500);

/** It replaces a rule for the same stack, address and field. */
export const addIgnoreRule = action(
  "finding:triage",
  z.object({
    stackId: id.optional(),
    address: pattern,
    field: pattern,
    coversCritical: z.boolean().default(false),
    ...ignoring,
  }),
  async (actor, rule) => {
    await requireRuleScope(actor, rule.stackId);
    return transaction(async (tx) => {
      const target = {
        stackId: rule.stackId ?? null,
        address: rule.address,
        field: rule.field,
        isPattern: true,
        file: null,
      };
      await tx.ignoreRule.deleteMany({ where: target });
      const { id } = await tx.ignoreRule.create({ data: { ...rule, ...target, createdBy: actor.name } });
      await applyIgnoreRules(tx, actor.name, rule.stackId);
      await audit(tx, actor, "ignore-rule.added", { id, name: `${rule.address} ${rule.field}` }, rule);
      return { id, ignored: await tx.finding.count({ where: { ignoreRuleId: id } }) };
    });
  },
);

export const removeIgnoreRule = action("finding:triage", byId, async (actor, { id }) => {
  const rule = await db().ignoreRule.findUnique({ where: { id } });
  if (!rule) throw notFound("rule");
  await requireRuleScope(actor, rule.stackId, "rule");
  if (rule.file) throw new UserError(`This rule is in ${rule.file}. Remove it there, and scan again.`, "conflict");
  await transaction(async (tx) => {
    // The first release could store one rule several times.
    const { stackId, address, field, isPattern } = rule;
    await tx.ignoreRule.deleteMany({ where: { stackId, address, field, isPattern, file: null } });
    await applyIgnoreRules(tx, actor.name, rule.stackId ?? undefined);
    const subjects = stackId ? [{ stackId, address: isPattern ? undefined : address }] : [];
    await audit(tx, actor, "ignore-rule.removed", { id, name: `${rule.address} ${rule.field}`, subjects });
  });
});

export const ignoreRules = query("read", z.object(paging), async (actor, { offset, limit }) => {
  const allowed = await allowedStacks(actor, "read");
  const where = allowed ? { OR: [{ stackId: null }, { stackId: allowed }] } : {};
  const rules = await db().ignoreRule.findMany({
    where,
    omit: { seen: true },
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
