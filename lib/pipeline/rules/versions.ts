import type { AuditContext } from "../audit-context";
import { exactVersion, satisfies } from "../constraints";
import { callsOf, type Run, type TerraformAction } from "../model";
import { type Root, rootLabel } from "../roots";
import { isKnown } from "../symbolic";
import type { Place } from "../types";
import type { Unit } from "../units";
import { type VersionFile, versionFilesFor } from "../version-files";
import { counterpartsOf, type Delivery, reportOn } from "./delivery";

function filesFor(audit: AuditContext, { dir, runtime }: TerraformAction): VersionFile[] {
  return versionFilesFor(audit, dir).filter(({ tool }) => tool === runtime?.tool);
}

/** The version that the command runs with, as it was asked for, and where. */
export function versionOf(audit: AuditContext, call: TerraformAction): { version: string; place: Place } | undefined {
  const { version, place } = call.runtime ?? {};
  if (version !== undefined) return isKnown(version) ? { version, place: place! } : undefined;
  const [file] = filesFor(audit, call);
  return file && { version: file.version, place: file };
}

export function checkVersionFiles(audit: AuditContext, root: Root | Unit): void {
  const files = root.versionFiles.filter(({ version }) => exactVersion(version));
  for (const file of files) {
    const other = files.find(
      ({ tool, version }) => tool === file.tool && exactVersion(version) !== exactVersion(file.version),
    );
    if (other && files.indexOf(other) < files.indexOf(file)) {
      audit.report(
        "version-skew",
        file,
        file.tool,
        `${file.file} says ${file.version}, and ${other.file} says ${other.version}.`,
      );
    }
    checkRequired(audit, root, exactVersion(file.version)!, file, file.tool, `${file.file} says`);
  }
}

function checkRequired(
  audit: AuditContext,
  root: Root | Unit,
  version: string,
  place: Place,
  subject: string,
  lead: string,
): void {
  const failed = root.requiredVersions.find(({ constraint }) => !satisfies(version, constraint));
  if (failed)
    audit.report(
      "version-skew",
      place,
      subject,
      `${lead} ${version}, and ${rootLabel(root.dir)} requires "${failed.constraint}".`,
    );
}

export function checkInstalls(audit: AuditContext, runs: Run[], roots: (Root | Unit)[]): void {
  const seen = new Set<string>();
  for (const job of runs.flatMap(({ jobs }) => jobs)) {
    for (const call of callsOf(job, "init", "plan", "apply", "destroy")) {
      const key = JSON.stringify([call.place, call.dir, call.runtime]);
      if (seen.has(key)) continue;
      seen.add(key);
      if (call.upgrade)
        audit.report(
          "lockfile-stale",
          call.place,
          job.name,
          `Job ${job.name} runs init -upgrade, which ignores the lock file.`,
        );
      if (call.command === "init") continue;
      const asked = versionOf(audit, call);
      const version = exactVersion(asked?.version);
      if (!asked)
        audit.skip(
          call.runtime?.place ?? job.place,
          `The version that job ${job.name} runs could not be told.`,
          "unpinned-runtime",
        );
      else if (!version) {
        audit.report(
          "unpinned-runtime",
          asked.place,
          job.name,
          `Job ${job.name} installs "${asked.version}", which is not one exact version.`,
        );
      } else {
        const file = filesFor(audit, call).find((it) => (exactVersion(it.version) ?? version) !== version);
        if (file && call.runtime?.version) {
          audit.report(
            "version-skew",
            asked.place,
            job.name,
            `Job ${job.name} installs ${version}, and ${file.file} says ${file.version}.`,
          );
        }
        // `terragrunt run --all` reaches every unit below its folder.
        const own = roots.filter(({ dir }) => dir === call.dir);
        const below = (root: Root | Unit) =>
          !("modules" in root) && (call.dir === "." || root.dir.startsWith(`${call.dir}/`));
        for (const root of own.length > 0 ? own : roots.filter(below))
          checkRequired(audit, root, version, asked.place, job.name, `Job ${job.name} installs`);
      }
    }
  }
}

export function checkPlanVersion(audit: AuditContext, delivery: Delivery): void {
  const describe = (call: TerraformAction) => {
    const version = exactVersion(versionOf(audit, call)?.version);
    return version && `${call.runtime!.tool} ${version}`;
  };
  const { job, apply } = delivery;
  const applied = describe(apply);
  const plans = counterpartsOf(delivery);
  const planned = plans.map(({ plan }) => describe(plan));
  if (!applied || plans.length === 0 || planned.some((it) => !it || it === applied)) return;
  const message = `Job ${plans[0]!.job.name} plans with ${planned[0]}, and job ${job.name} applies with ${applied}.`;
  reportOn(audit, delivery, "version-skew", versionOf(audit, apply)!.place, message);
}
