import type { AuditContext } from "../audit-context";
import { ancestorsOf, appliesOf, callsOf, type Job } from "../model";
import { type Delivery, reportOn } from "./delivery";

/** Whether a job waits for a person before it ends. */
export function isGate(job: Job): boolean {
  return job.manual || job.environment !== undefined || job.actions.some(({ kind }) => kind === "approval");
}

/** An earlier gate counts when it is there for this apply: not to start a plan, nor for another stack's apply. */
export function gatesOf({ job, ancestors, origin }: Delivery): Job[] {
  const beforePlan = origin && origin.job !== job ? ancestorsOf(origin.job) : [];
  const earlier = ancestors.filter((it) => {
    const isOwnStep =
      it.actions.some(({ kind }) => kind === "approval") || callsOf(it, "plan").length + appliesOf(it).length === 0;
    return isGate(it) && isOwnStep && !it.mayFail && !job.survives(it) && !beforePlan.includes(it);
  });
  return [job, ...earlier];
}

export function checkApproval(audit: AuditContext, delivery: Delivery): void {
  const { job, run, earlier } = delivery;
  const isGated =
    job.manual || job.environment || earlier.some(({ kind }) => kind === "approval") || gatesOf(delivery).length > 1;
  // The merge approves a plan that the pull request showed.
  const isMergeOfPlan = delivery.apply.isHeldToReview && run.trigger.kind === "push";
  if (isGated || isMergeOfPlan || run.trigger.kind === "manual") return;
  reportOn(
    audit,
    delivery,
    "no-approval",
    job.place,
    `Job ${job.name} applies on ${run.trigger.label} with no environment or manual gate.`,
  );
}
