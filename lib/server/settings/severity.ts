import { action, nothing, query, parseInput } from "../access/operation";
import { audit } from "../audit/record";
import { isSameTarget, readSeverityRules, writeSeverityRules } from "../findings/severity-rules";
import { notFound } from "../access/scope";
import { db, transaction } from "../runtime";
import { SETTINGS, severityRuleSchema } from "./store";

export const severityRules = query("administer", nothing, () => readSeverityRules(db()));

/** It replaces a rule for the same type and field. */
export const saveSeverityRule = action("administer", severityRuleSchema, (actor, rule) =>
  transaction(async (tx) => {
    const others = (await readSeverityRules(tx)).filter((other) => !isSameTarget(rule, other));
    const { rules } = parseInput(SETTINGS.severity, { rules: [...others, rule] });
    const rated = await writeSeverityRules(tx, actor.name, rules);
    await audit(tx, actor, "severity-rule.saved", { name: `${rule.type} ${rule.field}` }, { ...rule, rated });
    return { rated };
  }),
);

export const removeSeverityRule = action("administer", severityRuleSchema.omit({ severity: true }), (actor, target) =>
  transaction(async (tx) => {
    const rules = await readSeverityRules(tx);
    const rule = rules.find((other) => isSameTarget(target, other));
    if (!rule) throw notFound("rule");
    const rated = await writeSeverityRules(
      tx,
      actor.name,
      rules.filter((other) => other !== rule),
    );
    await audit(tx, actor, "severity-rule.removed", { name: `${rule.type} ${rule.field}` }, { ...rule, rated });
    return { rated };
  }),
);
