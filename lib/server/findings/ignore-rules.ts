import { matchesPattern } from "../../report/pattern";
import { CRITICAL, SEVERITIES } from "../../report/severity";
import { chunks } from "../db/chunks";
import { type Finding, type IgnoreRule, toJson, type Tx } from "../db/client";
import { isNewChange, type Seen, seenIn } from "./seen";

type Subject = Pick<Finding, "stackId" | "address" | "field" | "severity" | "detail">;

/** Without a rule, `lapsed` says why one that names the finding does not cover it. */
export type RuleFinder = (subject: Subject) => { rule?: IgnoreRule; lapsed?: string };

const keyOf = (subject: Subject | IgnoreRule): string => `${subject.stackId}\0${subject.address}\0${subject.field}`;

function whyNotCovered(rule: IgnoreRule, subject: Subject): string | undefined {
  if (rule.isPattern) {
    const isSpared = subject.severity === CRITICAL && !rule.coversCritical;
    return isSpared ? "It is critical, and the rule does not cover critical findings." : undefined;
  }
  const seen = rule.seen as Seen | null;
  if (!seen) return undefined;
  if (isNewChange(seenIn(subject), seen)) return "The change is not the one that was ignored.";
  if (subject.severity <= seen.severity) return undefined;
  return `It was ${SEVERITIES[seen.severity]} when it was ignored, and is ${SEVERITIES[subject.severity]}.`;
}

/** Finds the unexpired rule that covers a finding. Exact rules are indexed: a baseline makes thousands. */
export async function ruleFinder(tx: Tx, stackId?: string): Promise<RuleFinder> {
  const rules = await tx.ignoreRule.findMany({
    where: {
      AND: [
        { OR: [{ expiresAt: null }, { expiresAt: { gt: new Date() } }] },
        stackId ? { OR: [{ stackId: null }, { stackId }] } : {},
      ],
    },
    orderBy: { createdAt: "asc" },
  });
  const exact = new Map(rules.filter((rule) => !rule.isPattern).map((rule) => [keyOf(rule), rule]));
  const patterns = rules.filter((rule) => rule.isPattern);
  return (subject) => {
    const matching = patterns.filter(
      (rule) =>
        (rule.stackId ?? subject.stackId) === subject.stackId &&
        matchesPattern(rule.address, subject.address) &&
        matchesPattern(rule.field, subject.field),
    );
    let lapsed: string | undefined;
    // Patterns first, so that "Stop ignoring" is offered only where it would open the finding.
    for (const rule of [...matching, exact.get(keyOf(subject))]) {
      if (!rule) continue;
      lapsed = whyNotCovered(rule, subject);
      if (!lapsed) return { rule };
    }
    return { lapsed };
  };
}

/** The first release's ignores did not note what they saw. Call this before a scan overwrites what that was. */
export async function pinEarlierIgnores(tx: Tx, stackId: string, findings: () => Subject[]): Promise<void> {
  const rules = await tx.ignoreRule.findMany({ where: { stackId, isPattern: false } });
  const unpinned = rules.filter(({ seen }) => !seen);
  if (unpinned.length === 0) return;
  const byKey = new Map(findings().map((finding) => [keyOf(finding), finding]));
  for (const rule of unpinned) {
    const finding = byKey.get(keyOf(rule));
    if (finding) await tx.ignoreRule.update({ where: { id: rule.id }, data: { seen: toJson(seenIn(finding)) } });
  }
}

/** Brings unresolved findings in line with the rules, after a rule or a severity has changed, or a rule has expired. */
export async function applyIgnoreRules(tx: Tx, actorName: string | undefined, stackId?: string): Promise<void> {
  const ruleFor = await ruleFinder(tx, stackId);
  const findings = await tx.finding.findMany({
    where: { stackId, state: { in: ["open", "ignored"] }, ignoredByCode: false },
    select: {
      id: true,
      stackId: true,
      address: true,
      field: true,
      severity: true,
      detail: true,
      state: true,
      ignoreRuleId: true,
    },
  });
  const moves = new Map<IgnoreRule | undefined, { id: string; text?: string }[]>();
  for (const finding of findings) {
    const { rule, lapsed } = ruleFor(finding);
    if (rule ? finding.ignoreRuleId === rule.id : finding.state === "open") continue;
    if (!moves.has(rule)) moves.set(rule, []);
    moves.get(rule)!.push({ id: finding.id, text: rule?.reason ?? lapsed });
  }
  for (const [rule, moved] of moves) {
    for (const batch of chunks(moved)) {
      await tx.finding.updateMany({
        where: { id: { in: batch.map(({ id }) => id) }, state: { not: "resolved" } },
        data: { state: rule ? "ignored" : "open", ignoreRuleId: rule?.id ?? null },
      });
      await tx.findingEvent.createMany({
        data: batch.map(({ id, text }) => ({ findingId: id, actorName, kind: rule ? "ignored" : "unignored", text })),
      });
    }
  }
}
