import type { AuditContext } from "../audit-context";
import type { Run } from "../model";
import { noteUnreached } from "../runner";
import { Yaml } from "../yaml";
import { loadConfig, type Loader, resolveJob } from "./config";
import { buildPipeline, jobNamesOf, type NeedCheck } from "./pipeline";
import { startsOf } from "./triggers";

const FILE = ".gitlab-ci.yml";

export async function readGitLab(audit: AuditContext): Promise<Run[]> {
  if (!audit.tree.realPath(FILE)) return [];
  const files = (await audit.tree.files()).filter((file) => /\.ya?ml$/.test(file)).sort();
  const runs = await audit.attempt(FILE, () => {
    const loader: Loader = { audit, files, parsed: new Map() };
    const entry = new Yaml({ file: FILE, line: 1 }, FILE);
    const checks: NeedCheck[] = [];
    const { top } = loadConfig(entry, new Map(), loader);
    const runs = startsOf(JSON.stringify(top), audit.defaultBranch).map(({ trigger, variables }): Run => {
      return {
        system: "gitlab",
        file: FILE,
        trigger,
        ...buildPipeline(entry, { loader, trigger, predefined: variables, checks }),
      };
    });
    reportNeeds(checks, audit);
    const reached = new Set(runs.flatMap(({ jobs }) => jobs.map(({ name }) => name)));
    for (const name of jobNamesOf(top))
      if (!reached.has(name)) noteUnreached(audit, name, resolveJob(name, top, audit).job);
    return runs;
  });
  return runs ?? [];
}

/** GitLab rejects a pipeline that lacks a needed job. That matters where it always does, or where code is delivered. */
function reportNeeds(checks: NeedCheck[], audit: AuditContext): void {
  const satisfied = new Set(checks.filter(({ problem }) => !problem).map(({ job, need }) => `${job}\0${need}`));
  for (const { job, need, at, trigger, problem } of checks) {
    const isRoutine = trigger.kind === "review" || (trigger.kind === "push" && trigger.branch === audit.defaultBranch);
    if (!problem || (problem === "is left out" && !isRoutine && satisfied.has(`${job}\0${need}`))) continue;
    const message = `Job ${job} needs ${need}, which ${problem}${problem === "is left out" ? ` on ${trigger.label}` : ""}.`;
    audit.report("broken-needs", at.place, `${job} needs ${need}`, message, `${job}\0${need}`);
  }
}
