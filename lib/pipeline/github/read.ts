import { isUserError } from "../../base/user-error";
import { readUtf8 } from "../../git/source-tree";
import type { AuditContext } from "../audit-context";
import type { Job, Run } from "../model";
import { mentionsApply, noteUnreached, WORKSPACE } from "../runner";
import { parseYaml, type Yaml } from "../yaml";
import { open } from "./expression";
import { type Blocked, buildWorkflow } from "./jobs";
import { startsOf } from "./triggers";

const FOLDER = ".github/workflows";

export async function readGitHub(audit: AuditContext): Promise<Run[]> {
  const { tree } = audit;
  const files = tree
    .list(FOLDER)
    .filter(({ name, type }) => type === "file" && /\.ya?ml$/.test(name))
    .map(({ name }) => `${FOLDER}/${name}`);
  await tree.preload(files);
  const documents = new Map<string, Yaml | undefined>();
  const used = new Set<string>();

  function load(file: string): Yaml | undefined {
    if (documents.has(file)) return documents.get(file);
    documents.set(file, undefined);
    try {
      const text = readUtf8(tree, file);
      if (text !== undefined) documents.set(file, parseYaml(file, text, { uniqueKeys: true })[0]);
    } catch (error) {
      if (!isUserError(error)) throw error;
      audit.fail(file, error.message);
    }
    return documents.get(file);
  }

  const runs: Run[] = [];
  for (const file of files) {
    const workflow = load(file);
    const loadCalled = (called: string) => (used.add(called), load(called));
    if (workflow) runs.push(...((await audit.attempt(file, () => runsOf(workflow, audit, loadCalled))) ?? []));
  }
  for (const file of files) {
    const isStarted = used.has(file) || runs.some((run) => run.file === file);
    if (!isStarted && load(file) && mentionsApply(JSON.stringify(load(file)))) {
      audit.skip({ file, line: 1 }, "Nothing in this repository starts this workflow, so its callers are not checked.");
    }
  }
  return runs;
}

function runsOf(workflow: Yaml, audit: AuditContext, load: (file: string) => Yaml | undefined): Run[] {
  const blocked = new Map<Job, Blocked>();
  const runs = startsOf(workflow, audit.defaultBranch).map(({ trigger, github, inputs }): Run => {
    const scope = {
      github: { ...github, workspace: WORKSPACE },
      inputs,
      secrets: open("secrets"),
      vars: open("vars"),
      runner: open("runner", { temp: "/temp" }),
    };
    const { jobs } = buildWorkflow(workflow, { audit, load, blocked, scope, depth: 0 });
    return { system: "github", file: workflow.place.file, trigger, jobs };
  });

  // A job that is skipped on some triggers is ordinary. One that is always skipped is kept, so that mending its
  // `needs` uncovers no further findings.
  const running = new Set(runs.flatMap(({ jobs }) => jobs.filter((job) => !blocked.has(job)).map(({ name }) => name)));
  for (const [{ name }, { need, place }] of blocked) {
    if (!need || running.has(name)) continue;
    audit.report(
      "broken-needs",
      place,
      `${name} needs ${need}`,
      `Job ${name} needs ${need}, which never runs with it, so it is always skipped.`,
    );
  }
  const reached = new Set(runs.flatMap(({ jobs }) => jobs.map(({ name }) => name.split(" / ")[0])));
  for (const [id, job] of runs.length > 0 ? workflow.get("jobs").entries : [])
    if (!reached.has(id)) noteUnreached(audit, id, job);
  const isKept = (job: Job) => !blocked.has(job) || !running.has(job.name);
  for (const run of runs) {
    run.jobs = run.jobs.filter(isKept);
    for (const job of run.jobs) job.needs = job.needs.filter(isKept);
  }
  return runs;
}
