import { getOrAdd } from "../../base/maps";
import type { AuditContext } from "../audit-context";
import { isKnown, same } from "../symbolic";
import { type Delivery, reportOn } from "./delivery";

const UNIQUE_TO_RUN = /github\.(run_id|run_number|sha)|CI_(PIPELINE_I?ID|JOB_ID|COMMIT_(SHORT_)?SHA)/;

export function checkConcurrency(audit: AuditContext, deliveries: Delivery[]): void {
  const firstOfStack = new Map<string, Delivery>();
  /** By stack, job and branch: the groups that the job holds on each trigger, in any of its instances. */
  const held = new Map<string, { delivery: Delivery; byTrigger: Map<string, Set<string>> }>();
  const report = (delivery: Delivery, problem: string) =>
    reportOn(audit, delivery, "no-concurrency", delivery.job.place, `Job ${delivery.job.name} ${problem}.`);

  for (const delivery of deliveries) {
    const { job, apply, run } = delivery;
    const [groups, noun] = [groupsOf(delivery), nounOf(delivery)];
    if (job.groups.length === 0) report(delivery, `has no ${noun}, so two runs can apply at once`);
    else if (groups.length === 0)
      report(delivery, `has a ${noun} that is different in every run, so it holds nothing back`);
    else if (isKnown(apply.dir + apply.workspace + apply.inputs)) {
      const stack = JSON.stringify([apply.dir, apply.workspace, apply.inputs, job.environment, apply.identities]);
      const other = firstOfStack.get(stack) ?? delivery;
      firstOfStack.set(stack, other);
      const isAnotherJob = other.run.file !== run.file || other.job.name !== job.name;
      if (isAnotherJob && !mayShare(groups, groupsOf(other)))
        report(delivery, `applies the same stack as job ${other.job.name} of ${other.run.file}, in another ${noun}`);

      // Branches are not compared: each often chooses its own state, in a way that cannot be seen here.
      if (!run.trigger.branch) continue;
      const key = JSON.stringify([stack, run.file, job.name, run.trigger.branch]);
      const { byTrigger } = getOrAdd(held, key, () => ({ delivery, byTrigger: new Map() }));
      byTrigger.set(run.trigger.label, new Set([...(byTrigger.get(run.trigger.label) ?? []), ...groups]));
    }
  }
  for (const { delivery, byTrigger } of held.values()) {
    const { label } = delivery.run.trigger;
    const [other] = [...byTrigger].find(([, groups]) => !mayShare([...byTrigger.get(label)!], [...groups])) ?? [];
    if (other) report(delivery, `has one ${nounOf(delivery)} on ${label} and another on ${other}`);
  }
}

function groupsOf({ job }: Delivery): string[] {
  return job.groups.filter((group) => !UNIQUE_TO_RUN.test(group));
}

function nounOf({ run }: Delivery): string {
  return run.system === "github" ? "concurrency group" : "resource_group";
}

function mayShare(ours: string[], theirs: string[]): boolean {
  return ours.some((group) => theirs.some((other) => same(group, other) !== false));
}
