import { chunks } from "../db/chunks";
import type { IgnoreRule, Tx } from "../db/client";

interface Subject {
  stackId: string;
  address: string;
  field: string;
}

/** `*` stands for any run of characters, and nothing else is special: addresses are full of brackets and dots. */
export function matchesPattern(pattern: string, text: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return pattern === text;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}

/** Finds the unexpired rule that covers a finding. Exact rules are indexed: a baseline makes thousands. */
export async function ruleFinder(tx: Tx, stackId?: string): Promise<(subject: Subject) => IgnoreRule | undefined> {
  const rules = await tx.ignoreRule.findMany({
    where: {
      AND: [
        { OR: [{ expiresAt: null }, { expiresAt: { gt: new Date() } }] },
        stackId ? { OR: [{ stackId: null }, { stackId }] } : {},
      ],
    },
    orderBy: { createdAt: "asc" },
  });
  const keyOf = (subject: Subject | IgnoreRule): string => `${subject.stackId}\0${subject.address}\0${subject.field}`;
  const exact = new Map(rules.filter((rule) => !rule.isPattern).map((rule) => [keyOf(rule), rule]));
  const patterns = rules.filter((rule) => rule.isPattern);
  return (subject) =>
    exact.get(keyOf(subject)) ??
    patterns.find(
      (rule) =>
        (rule.stackId ?? subject.stackId) === subject.stackId &&
        matchesPattern(rule.address, subject.address) &&
        matchesPattern(rule.field, subject.field),
    );
}

/** Brings unresolved findings in line with the rules, after one was added, removed or has expired. */
export async function applyIgnoreRules(tx: Tx, actorName: string | undefined, stackId?: string): Promise<void> {
  const ruleFor = await ruleFinder(tx, stackId);
  const findings = await tx.finding.findMany({
    where: { stackId, state: { in: ["open", "ignored"] } },
    select: { id: true, stackId: true, address: true, field: true, state: true, ignoreRuleId: true },
  });
  const moves = new Map<IgnoreRule | undefined, string[]>();
  for (const finding of findings) {
    const rule = ruleFor(finding);
    if (rule ? finding.ignoreRuleId === rule.id : finding.state === "open") continue;
    if (!moves.has(rule)) moves.set(rule, []);
    moves.get(rule)!.push(finding.id);
  }
  for (const [rule, moved] of moves) {
    for (const ids of chunks(moved)) {
      await tx.finding.updateMany({
        where: { id: { in: ids }, state: { not: "resolved" } },
        data: { state: rule ? "ignored" : "open", ignoreRuleId: rule?.id ?? null },
      });
      await tx.findingEvent.createMany({
        data: ids.map((findingId) => ({
          findingId,
          actorName,
          kind: rule ? "ignored" : "unignored",
          text: rule?.reason,
        })),
      });
    }
  }
}
