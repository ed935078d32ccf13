import { cloudOf, kindOf, providerLimitOn } from "../../clouds";
import { findField } from "../../drift/field-values";
import { readReturnsSecret } from "../../readers/provider/special-types";
import type { ResourceResult } from "../../report/types";
import type { Finding } from "../db/client";
import { db } from "../runtime";
import { settingsOf } from "../stacks/settings";

/** The findings that neither a stack's provider nor our own calls can revert. */
export async function needingSavedPlan(findings: Finding[]): Promise<Finding[]> {
  const stacks = await db().stack.findMany({ where: { id: { in: findings.map(({ stackId }) => stackId) } } });
  const settings = new Map(stacks.map((stack) => [stack.id, settingsOf(stack)]));
  return findings.filter(({ stackId, account, type, field, status, stray, detail }) => {
    if (status === "missing") return true;
    if (stray) return false;
    const { depth, readSecrets } = settings.get(stackId)!;
    if (depth === "quick") {
      const kind = kindOf(type);
      return !kind || (field !== "" && !findField(kind, field));
    }
    const isHosted = cloudOf(type) || account;
    if (!isHosted || (!readSecrets && readReturnsSecret({ type, attributes: {} }))) return true;
    // Only a deep stack may make a saved plan. Any other is better served by the revert's own reason.
    const change = (JSON.parse(detail) as ResourceResult).changes.find((it) => it.field === field);
    if (depth !== "deep" || !change) return false;
    return (
      !!change.forcesReplacement || !!providerLimitOn(type, [{ field, from: change.live, to: change.declared }], {})
    );
  });
}
