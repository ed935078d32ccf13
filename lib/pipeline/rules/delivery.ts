import type { RuleName } from "../catalog";
import type { AuditContext } from "../audit-context";
import { ancestorsOf, appliesOf, callsOf, type Job, type Run, type TerraformAction } from "../model";
import { same } from "../symbolic";
import type { Place } from "../types";
import { type Origin, type Trace, tracePlan } from "./plan-trace";

/** One apply, in one run. */
export interface Delivery extends Trace {
  run: Run;
  job: Job;
  apply: TerraformAction;
  ancestors: Job[];
  /** The job's actions before the apply. */
  earlier: Job["actions"];
  /** Other plans of the same stack that people would review: earlier in this run, or else on a pull request. */
  reviewed: Origin[];
}

export function deliveriesOf(audit: AuditContext, runs: Run[]): Delivery[] {
  const plansOf = (jobs: Job[]) => jobs.flatMap((job) => callsOf(job, "plan").map((plan) => ({ job, plan })));
  const onReview = plansOf(runs.filter(({ trigger }) => trigger.kind === "review").flatMap(({ jobs }) => jobs));
  return runs.flatMap((run) =>
    run.jobs.flatMap((job) =>
      appliesOf(job).map((apply) => {
        const ancestors = ancestorsOf(job);
        audit.spend(10 + ancestors.length + onReview.length / 10);
        const isOfStack = ({ plan }: Origin) =>
          same(plan.dir, apply.dir) !== false && same(plan.workspace, apply.workspace) !== false;
        const inRun = plansOf(ancestors.filter((it) => appliesOf(it).length === 0)).filter(isOfStack);
        return {
          run,
          job,
          apply,
          ancestors,
          earlier: job.actions.slice(0, job.actions.indexOf(apply)),
          reviewed: inRun.length > 0 ? inRun : onReview.filter(isOfStack),
          ...(apply.planFile ? tracePlan(job, apply) : {}),
        };
      }),
    ),
  );
}

/** The plans that the apply should agree with: the one that it applies, or else any one of those reviewed. */
export function counterpartsOf({ origin, job, reviewed }: Delivery): Origin[] {
  return origin && (origin.job !== job || reviewed.length === 0) ? [origin] : reviewed;
}

/** A job that applies many roots gets one finding. What a job seems to lack may be in the part of it that could not be read. */
export function reportOn(audit: AuditContext, { job }: Delivery, rule: RuleName, place: Place, message: string): void {
  if (job.incomplete) audit.skip(place, `Job ${job.name} could not be read whole.`, rule);
  else if (!audit.hasReported(rule, place.file, job.name)) audit.report(rule, place, job.name, message);
}
