import { SEVERITIES, type SeverityRule } from "../../report/severity";
import { parseInput } from "../access/operation";
import { chunks } from "../db/chunks";
import type { Tx } from "../db/client";
import { SETTINGS, writeSetting } from "../settings/store";
import { rate } from "./describe";
import { resourceOf } from "./detail";
import { applyIgnoreRules } from "./ignore-rules";

export async function readSeverityRules(tx: Tx): Promise<SeverityRule[]> {
  const row = await tx.setting.findUnique({ where: { key: "severity" } });
  return row ? SETTINGS.severity.parse(row.value).rules : [];
}

export function isSameTarget(one: Omit<SeverityRule, "severity">, other: Omit<SeverityRule, "severity">): boolean {
  return one.type === other.type && one.field === other.field;
}

/** Adds a rule, in place of any for the same type and field. */
export async function putSeverityRule(tx: Tx, actorName: string, rule: SeverityRule): Promise<number> {
  const others = (await readSeverityRules(tx)).filter((other) => !isSameTarget(rule, other));
  return writeSeverityRules(tx, actorName, parseInput(SETTINGS.severity, { rules: [...others, rule] }).rules);
}

/** Replaces the rules, and rates every unresolved finding again. Returns how many changed. */
export async function writeSeverityRules(tx: Tx, actorName: string, rules: SeverityRule[]): Promise<number> {
  await writeSetting(tx, "severity", { rules });
  const findings = await tx.finding.findMany({
    where: { state: { not: "resolved" } },
    select: { id: true, field: true, detail: true, actor: true, severity: true },
  });
  const changed = findings
    .map((finding) => ({ id: finding.id, from: finding.severity, to: rate(resourceOf(finding), rules) }))
    .filter(({ from, to }) => from !== to);
  for (const severity of SEVERITIES.keys()) {
    for (const batch of chunks(changed.filter(({ to }) => to === severity))) {
      await tx.finding.updateMany({ where: { id: { in: batch.map(({ id }) => id) } }, data: { severity } });
      await tx.findingEvent.createMany({
        data: batch.map(({ id, from }) => ({
          findingId: id,
          actorName,
          kind: "rated",
          text: `From ${SEVERITIES[from]} to ${SEVERITIES[severity]}.`,
        })),
      });
    }
  }
  if (changed.length > 0) await applyIgnoreRules(tx, actorName);
  return changed.length;
}
