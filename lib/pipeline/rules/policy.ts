import type { AuditContext } from "../audit-context";
import { type Action, callsOf, type Job } from "../model";
import { same } from "../symbolic";
import type { Place } from "../types";
import { type Delivery, reportOn } from "./delivery";

/** Conditions that the run computes. They may well mean the same as the apply's own. */
const COMPUTED = /outputs|changes|shell|hashfiles/;

interface Flaw {
  place: Place;
  problem: string;
  isCertain: boolean;
}

const isPolicy = ({ kind }: Action): boolean => kind === "policy";

export function checkPolicy(audit: AuditContext, delivery: Delivery): void {
  const { job, apply, run, ancestors, earlier } = delivery;
  const isOfStack = (owner: Job) => {
    const plans = callsOf(owner, "plan");
    return (
      plans.length === 0 || owner === delivery.origin?.job || plans.some((plan) => same(plan.dir, apply.dir) !== false)
    );
  };
  const onPath = [
    ...earlier.map((action) => ({ owner: job, action })),
    ...ancestors.filter(isOfStack).flatMap((owner) => owner.actions.map((action) => ({ owner, action }))),
  ];
  const flaws = onPath
    .filter(({ action }) => isPolicy(action))
    .map(({ owner, action }) => flawOf(action, owner, delivery));
  if (flaws.includes(undefined)) return;

  const doubtful = flaws.find((flaw) => !flaw!.isCertain);
  const [flaw] = flaws;
  if (doubtful)
    audit.skip(doubtful.place, `The policy check before job ${job.name} ${doubtful.problem}.`, "policy-skipped");
  else if (flaw)
    reportOn(audit, delivery, "policy-skipped", flaw.place, `The policy check before job ${job.name} ${flaw.problem}.`);
  else if (apply.isHeldToReview && delivery.reviewed.some(({ job }) => job.actions.some(isPolicy))) {
    const message = `The policy check for job ${job.name} runs on the pull request. Whether a merge needs it is not checked.`;
    audit.skip(job.place, message, "policy-skipped");
  } else if (run.incomplete || onPath.some(({ action }) => action.kind === "opaque")) {
    audit.skip(
      job.place,
      `No policy check was found before job ${job.name}, but part of the way could not be followed.`,
      "policy-skipped",
    );
  } else
    reportOn(
      audit,
      delivery,
      "policy-skipped",
      job.place,
      `Job ${job.name} applies on ${run.trigger.label} with no policy check before it.`,
    );
}

function flawOf(check: Action, owner: Job, { job, apply, origin }: Delivery): Flaw | undefined {
  const flaw = (problem: string, isCertain = true, { place } = check): Flaw => ({ place, problem, isCertain });
  if (check.onFailure === "swallowed") return flaw("cannot fail: its result is thrown away");
  if (owner === job && apply.afterFailure)
    return flaw("does not stop the apply, which also runs after a failure", true, apply);
  // A manual job may fail by default, but then it keeps no plan to apply.
  const holdsPlanBack =
    owner.manual && owner === origin?.job && !owner.actions.some((it) => it.kind === "upload" && it.afterFailure);
  if (owner !== job && owner.mayFail && !holdsPlanBack)
    return flaw(`is in job ${owner.name}, which is allowed to fail`);
  if (owner !== job && job.survives(owner)) return flaw("does not stop that job, which also runs after a failure");
  const shared = [...job.guards, ...apply.guards];
  const extra = [...owner.guards, ...check.guards].filter((guard) => !shared.includes(guard));
  if (extra.length > 0)
    return flaw("runs under a condition that the apply does not have", !extra.every((guard) => COMPUTED.test(guard)));
  return check.onFailure === "unknown" ? flaw("has its result judged by a script", false) : undefined;
}
