import { isUserError } from "../../base/user-error";
import type { AuditContext } from "../audit-context";
import { type ForgeAccess, protectionsOf } from "../forge";
import { isKnown } from "../symbolic";
import type { Place } from "../types";
import type { Delivery } from "./delivery";
import { gatesOf } from "./gates";

const RULE = "unprotected-branch";

export async function checkProtection(
  audit: AuditContext,
  deliveries: Delivery[],
  access: ForgeAccess | undefined,
): Promise<void> {
  const subjects = new Map<string, { kind: "branch" | "environment"; name: string; place: Place }>();
  for (const delivery of deliveries) {
    const { run, job } = delivery;
    if (run.system !== access?.kind) {
      audit.skip(
        undefined,
        `Required reviews on branches and environments need a ${run.system === "github" ? "GitHub" : "GitLab"} token.`,
        RULE,
      );
      continue;
    }
    const add = (kind: "branch" | "environment", name: string | undefined) => {
      if (name && !isKnown(name))
        audit.skip(job.place, `The environment of job ${job.name} is only known in the run.`, RULE);
      else if (name && !subjects.has(`${kind} ${name}`))
        subjects.set(`${kind} ${name}`, { kind, name, place: job.place });
    };
    const environment = gatesOf(delivery).find((gate) => gate.environment)?.environment;
    add("environment", environment);
    add("branch", run.trigger.branch);
    if (!run.trigger.branch && !environment) {
      audit.report(
        RULE,
        job.place,
        job.name,
        `Job ${job.name} applies on ${run.trigger.label}, which no branch protection covers.`,
      );
    }
  }
  for (const [subject, { kind, name, place }] of subjects) {
    try {
      if (await protectionsOf(access!)[kind](name)) continue;
      audit.report(
        RULE,
        place,
        subject,
        `The ${subject}, ${kind === "branch" ? "from" : "in"} which CI applies, requires no review.`,
        subject,
      );
    } catch (error) {
      if (!isUserError(error)) throw error;
      audit.skip(undefined, `The protection of ${subject} was not read: ${error.message}.`, RULE);
    }
  }
}
