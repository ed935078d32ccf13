import type { AuditContext } from "../audit-context";
import type { Identity } from "../model";
import { isKnown, same } from "../symbolic";
import { counterpartsOf, type Delivery, reportOn } from "./delivery";

export function checkAuth(audit: AuditContext, delivery: Delivery): void {
  const { job, apply } = delivery;
  const comparisons = counterpartsOf(delivery).map((origin) => ({
    origin,
    ...compare(origin.plan.identities, apply.identities),
  }));
  const [first] = comparisons;
  if (!first || comparisons.some(({ difference, isCertain }) => !difference && isCertain)) return;
  const jobs = `job ${first.origin.job.name} and job ${job.name}`;
  if (comparisons.every(({ difference }) => difference)) {
    reportOn(audit, delivery, "auth-mismatch", apply.place, `Plan and apply (${jobs}) ${first.difference}.`);
  } else {
    audit.skip(
      apply.place,
      `Whether ${jobs} use one account depends on values outside the repository.`,
      "auth-mismatch",
    );
  }
}

function compare(plan: Identity[], apply: Identity[]): { difference?: string; isCertain: boolean } {
  let isCertain = plan.length === apply.length;
  for (const left of plan) {
    const right = apply.find(({ cloud }) => cloud === left.cloud);
    if (right && left.method !== right.method)
      return { difference: `sign in to ${left.cloud} with ${left.method} and with ${right.method}`, isCertain };
    if (right && left.account === right.account) continue;
    const accounts = [left.account, right?.account];
    if (left.account && right?.account && isKnown(accounts.join()) && !same(left.account, right.account)) {
      return { difference: `use the ${left.cloud} accounts ${accounts.join(" and ")}`, isCertain };
    }
    isCertain = false;
  }
  return { isCertain };
}
