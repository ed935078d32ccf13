import { action, nothing, query } from "../access/operation";
import { audit } from "../audit/record";
import { isSameTarget, putSeverityRule, readSeverityRules, writeSeverityRules } from "../findings/severity-rules";
import { notFound } from "../access/scope";
import { db, transaction } from "../runtime";
import { severityRuleSchema } from "./store";

export const severityRules = query("administer", nothing, () => readSeverityRules(db()));

export const saveSeverityRule = action("administer", severityRuleSchema, (actor, rule) =>
  transaction(async (tx) => {
    const rated = await putSeverityRule(tx, actor.name, rule);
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
