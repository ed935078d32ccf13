import { posix } from "node:path";
import type { AuditContext } from "../audit-context";
import { callsOf, type Job, type Run } from "../model";
import { type Root, rootLabel } from "../roots";
import { isWhollyUnknown, matches, same } from "../symbolic";
import { type Delivery, reportOn } from "./delivery";
import { isGate } from "./gates";

export function checkPlan(audit: AuditContext, delivery: Delivery, runs: Run[], roots: Root[]): void {
  const { job, apply, origin, doubt, hiddenFrom, run } = delivery;
  const report = (problem: string) =>
    reportOn(audit, delivery, "apply-without-plan", apply.place, `Job ${job.name} ${problem}.`);
  if (apply.isHeldToReview) return;
  if (!apply.planFile) {
    return report(
      apply.command === "destroy"
        ? "destroys without a saved plan"
        : "runs apply without a saved plan, so it plans again",
    );
  }
  const name = posix.basename(apply.planFile);
  if (!origin) {
    const why =
      doubt ??
      (isWhollyUnknown(name)
        ? "its argument is only known in the run"
        : run.incomplete && "an include could not be read");
    if (why)
      return audit.skip(
        apply.place,
        `The plan that job ${job.name} applies could not be traced: ${why}.`,
        "plan-unreachable",
      );
    return reportOn(
      audit,
      delivery,
      "plan-unreachable",
      apply.place,
      `Job ${job.name} applies ${name}, but ${whyUnreachable(delivery, runs)}.`,
    );
  }
  if (hiddenFrom) {
    const { place, keepsHidden } = hiddenFrom;
    const message = `Job ${job.name} applies ${name}, but the upload ${keepsHidden === false ? "leaves" : "may leave"} it out as hidden. Set include-hidden-files: true.`;
    if (keepsHidden === false) return reportOn(audit, delivery, "plan-unreachable", place, message);
    audit.skip(place, message, "plan-unreachable");
  }
  const isRoot = (dir: string) => roots.some((root) => root.dir === dir);
  if (origin.plan.dir !== apply.dir && isRoot(origin.plan.dir) && isRoot(apply.dir)) {
    const message = `Job ${job.name} applies ${name} in ${rootLabel(apply.dir)}, but that is the plan of ${rootLabel(origin.plan.dir)}.`;
    return reportOn(audit, delivery, "plan-unreachable", apply.place, message);
  }
  if (origin.job !== job) return;

  const between = delivery.earlier.slice(delivery.earlier.indexOf(origin.plan));
  if (between.some(({ kind }) => kind === "approval")) return;
  if (between.some(({ kind, onFailure }) => kind === "compare" && onFailure === "stops")) {
    return audit.skip(
      apply.place,
      `Job ${job.name} plans again and compares files first; what it compares is not checked.`,
      "apply-without-plan",
    );
  }
  if (run.trigger.kind === "manual" || [job, ...delivery.ancestors].some(isGate)) {
    report("makes the plan that it applies after the approval, so the approver never saw it");
  } else if (delivery.reviewed.length > 0) {
    report(`plans again and applies that, not the plan that job ${delivery.reviewed[0]!.job.name} showed`);
  }
}

function whyUnreachable({ apply, earlier, ancestors, run }: Delivery, runs: Run[]): string {
  const downloads = earlier.filter((action) => action.kind === "download");
  const isWanted = (name: string) => downloads.some((download) => matches(download.name, name) !== false);
  const uploadsOf = (jobs: Run["jobs"]) =>
    jobs.flatMap((job) => job.actions.flatMap((it) => (it.kind === "upload" ? [{ job, name: it.name }] : [])));
  const savedBy = (job: Job) =>
    callsOf(job, "plan").find((plan) => same(plan.dir, apply.dir) !== false && plan.planFile);
  const planners = ancestors.filter(savedBy);
  const upstream = uploadsOf(planners);
  const saved = planners[0] && savedBy(planners[0]);

  if (saved && downloads.length === 0) return "it downloads no artifact";
  if (saved && upstream.length === 0) return "the job that plans keeps no artifact";
  if (saved && !upstream.some(({ name }) => isWanted(name))) {
    return `it asks for the artifact "${downloads[0]!.name}", and the plan is in "${upstream[0]!.name}"`;
  }
  if (saved && posix.basename(saved.planFile!) !== posix.basename(apply.planFile!)) {
    return `the plan is saved as ${posix.basename(saved.planFile!)}`;
  }
  if (saved) return "the artifact does not put the plan at that path";
  for (const other of [run, ...runs]) {
    const maker = uploadsOf(other.jobs).find(
      ({ job, name }) => isWanted(name) && callsOf(job, "plan").some(({ planFile }) => planFile),
    );
    if (maker && ancestors.includes(maker.job))
      return `no job that it waits for saves a plan of ${rootLabel(apply.dir)}`;
    if (maker && other === run) return `it does not wait for job ${maker.job.name}, which makes the plan`;
    if (maker)
      return `job ${maker.job.name} makes the plan on ${other.trigger.label}, and its artifact is not in the run of ${run.trigger.label}`;
  }
  return `no job before it saves that plan on ${run.trigger.label}`;
}
