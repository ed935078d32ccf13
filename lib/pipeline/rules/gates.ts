import type { AuditContext } from "../audit-context";
import { ancestorsOf, appliesOf, callsOf, type Job } from "../model";
import { isKnown, same } from "../symbolic";
import { type Delivery, reportOn } from "./delivery";

const UNIQUE_TO_RUN = /github\.(run_id|run_number|sha)|CI_(PIPELINE_I?ID|JOB_ID|COMMIT_(SHORT_)?SHA)/;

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

export function checkConcurrency(audit: AuditContext, deliveries: Delivery[]): void {
  const firstOfStack = new Map<string, Delivery>();
  const groupsOf = (job: Job) => job.groups.filter((group) => !UNIQUE_TO_RUN.test(group));
  for (const delivery of deliveries) {
    const { job, apply, run } = delivery;
    const report = (problem: string) =>
      reportOn(audit, delivery, "no-concurrency", job.place, `Job ${job.name} ${problem}.`);
    const noun = run.system === "github" ? "concurrency group" : "resource_group";
    if (job.groups.length === 0) report(`has no ${noun}, so two runs can apply at once`);
    else if (groupsOf(job).length === 0)
      report(`has a ${noun} that is different in every run, so it holds nothing back`);
    else if (isKnown(apply.dir + apply.workspace + apply.inputs)) {
      const stack = JSON.stringify([apply.dir, apply.workspace, apply.inputs, job.environment, apply.identities]);
      const other = firstOfStack.get(stack) ?? delivery;
      firstOfStack.set(stack, other);
      const isShared = groupsOf(job).some((group) => groupsOf(other.job).some((it) => same(it, group) !== false));
      const isAnotherJob = other.run.file !== run.file || other.job.name !== job.name;
      if (isAnotherJob && !isShared)
        report(`applies the same stack as job ${other.job.name} of ${other.run.file}, in another ${noun}`);
    }
  }
}
