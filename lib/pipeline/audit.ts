import { posix } from "node:path";
import { locateRanges } from "../code/blame";
import type { SourceTree } from "../git/source-tree";
import { SEVERITIES } from "../report/severity";
import { AuditContext } from "./audit-context";
import { RULES } from "./catalog";
import type { ForgeAccess } from "./forge";
import { readGitHub } from "./github/read";
import { readGitLab } from "./gitlab/read";
import { compareLockFiles } from "./lock-file";
import { callsOf } from "./model";
import { readRoots, type Root } from "./roots";
import { checkAuth } from "./rules/auth";
import { checkConcurrency } from "./rules/concurrency";
import { deliveriesOf } from "./rules/delivery";
import { checkApproval } from "./rules/gates";
import { checkPinning, checkUnit } from "./rules/pinning";
import { checkPlan } from "./rules/plan";
import { checkPolicy } from "./rules/policy";
import { checkProtection } from "./rules/protection";
import { checkInstalls, checkPlanVersion, checkVersionFiles } from "./rules/versions";
import type { PipelineFinding, PipelineReport, VersionRow } from "./types";
import { readUnits } from "./units";
import { versionRows } from "./version-table";

export interface AuditOptions {
  defaultBranch?: string;
  /** Lock files are compared with this tree's. */
  base?: SourceTree;
  forge?: ForgeAccess;
  /** Rows for the table of versions that come from outside the repository. */
  otherVersions?(roots: Root[]): Promise<VersionRow[]>;
}

const OTHER_SYSTEMS = [
  "Jenkinsfile",
  "azure-pipelines.yml",
  ".circleci",
  "bitbucket-pipelines.yml",
  "atlantis.yaml",
  ".buildkite",
  "buildspec.yml",
  "cloudbuild.yaml",
  "digger.yml",
  ".spacelift",
];

/** Reads the repository and runs none of it. */
export async function auditPipeline(tree: SourceTree, options: AuditOptions = {}): Promise<PipelineReport> {
  const audit = new AuditContext(tree, options.defaultBranch ?? "main");
  const runs = [...(await readGitHub(audit)), ...(await readGitLab(audit))];
  const usedDirs = new Set(
    runs.flatMap(({ jobs }) => jobs.flatMap((job) => callsOf(job, "plan", "apply").map(({ dir }) => dir))),
  );
  const { roots, units: unitDirs } = await readRoots(audit, [...usedDirs]);
  const units = await readUnits(audit, unitDirs);
  const deliveries = deliveriesOf(audit, runs);

  for (const root of roots) await checkPinning(audit, root);
  for (const unit of units) await checkUnit(audit, unit);
  for (const delivery of deliveries) {
    checkPlan(audit, delivery, runs, roots);
    checkPlanVersion(audit, delivery);
    checkAuth(audit, delivery);
    checkPolicy(audit, delivery);
    checkApproval(audit, delivery);
  }
  for (const root of [...roots, ...units]) checkVersionFiles(audit, root);
  checkInstalls(audit, runs, [...roots, ...units]);
  checkConcurrency(audit, deliveries);
  await checkProtection(audit, deliveries, options.forge);
  const lockChanges = options.base && (await compareLockFiles(audit, options.base));

  for (const file of OTHER_SYSTEMS.filter((name) => tree.realPath(name))) {
    audit.skip(undefined, `${file} belongs to a system other than GitHub Actions and GitLab CI, and is not read.`);
  }
  if (deliveries.length === 0)
    audit.skip(undefined, "No apply was recognised in GitHub Actions or GitLab CI: delivery not checked.");

  const findings = await locate(audit);
  return {
    formatVersion: 1,
    delivery: deliveries.length > 0 ? "checked" : "not-checked",
    findings,
    notChecked: [...audit.notChecked.values()],
    systems: [...new Set(runs.map(({ system }) => system))],
    roots: [...roots.map(({ dir }) => dir), ...unitDirs].sort(),
    versions: [...versionRows(audit, roots, units, runs), ...((await options.otherVersions?.(roots)) ?? [])],
    lockChanges,
    commit: tree.commit,
    commits: (await tree.repository?.commitInfo(findings.flatMap(({ commit }) => commit ?? []))) ?? {},
    diagnostics: [...audit.diagnostics.values()],
  };
}

async function locate({ tree, findings }: AuditContext): Promise<PipelineFinding[]> {
  const rank = ({ rule }: Pick<PipelineFinding, "rule">) => SEVERITIES.indexOf(RULES[rule].severity);
  const sorted = [...findings.values()].sort(
    (a, b) => rank(b) - rank(a) || a.file.localeCompare(b.file, "en") || a.line - b.line,
  );
  const locations = await locateRanges(tree, sorted);
  const counts = new Map<string, number>();
  return sorted.map(({ rule, file, subject, message }, index) => {
    const { severity, risk, fix } = RULES[rule];
    // What a root lacks is about its folder, whichever of its files is pointed at.
    const about = subject === posix.dirname(file) ? subject : `${file} › ${subject}`;
    const key = `${rule} ${about}`;
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    return {
      rule,
      ...locations[index]!,
      message,
      severity,
      subject: count > 1 ? `${about} (${count})` : about,
      risk,
      fix,
    };
  });
}

/** As the other commands: a file that could not be read outranks findings, which may be incomplete. */
export function exitCodeOf({ diagnostics, findings }: PipelineReport): 0 | 1 | 2 {
  return diagnostics.length > 0 ? 1 : findings.length > 0 ? 2 : 0;
}
