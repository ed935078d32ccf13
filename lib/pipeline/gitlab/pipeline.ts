import { ancestorsOf, type Job, type Trigger } from "../model";
import { opaqueActions } from "../runner";
import { unknown } from "../symbolic";
import { Yaml } from "../yaml";
import { chooseRule, expandVariables, flatten, guardsOfFilters, type Variables } from "./conditions";
import { loadConfig, type Loader, resolveJob } from "./config";
import { actionsOf, instanceName, matrixInstances, namesNeeded, withoutCopyNumber, variablesOf } from "./job";

/** Whether a job, in one pipeline, has one that it needs. */
export interface NeedCheck {
  job: string;
  need: string;
  at: Yaml;
  trigger: Trigger;
  problem?: "does not exist" | "is left out" | "in turn waits for it";
}

export interface PipelineRequest {
  loader: Loader;
  trigger: Trigger;
  predefined: Variables;
  checks: NeedCheck[];
  /** The job that starts a child pipeline, and the variables that it hands down. */
  parent?: { job: Job; variables: Variables; depth: number };
}

interface Entry {
  key: string;
  /** The key, with the values of its matrix. */
  instance: string;
  job: Job;
  stage: number;
  setting(key: string): Yaml;
  variables: Variables;
  /** What stands for it in others' `needs`: itself, and the child pipeline that it waits for. */
  provides: Job[];
}

const RESERVED = [
  "include",
  "stages",
  "variables",
  "workflow",
  "default",
  "image",
  "services",
  "cache",
  "before_script",
  "after_script",
  "spec",
];
const INHERITED = ["image", "cache", "before_script", "after_script", "artifacts"];
const MAX_CHILD_DEPTH = 2;

export function jobNamesOf(top: Yaml): string[] {
  return top.entries
    .filter(([key, value]) => value.isMap && !key.startsWith(".") && !RESERVED.includes(key))
    .map(([key]) => key);
}

export function buildPipeline(includes: Yaml, request: PipelineRequest): { jobs: Job[]; incomplete: boolean } {
  const { loader, predefined, parent, trigger } = request;
  const config = loadConfig(includes, new Map([...predefined, ...(parent?.variables ?? [])]), loader);
  const { top } = config;
  const resolved = (key: string) => (top.has(key) ? resolveJob(key, top, loader.audit).job : top.get(key));
  // Whoever starts a pipeline by hand fills in the variables that have a description.
  const asked =
    trigger.kind === "manual" ? top.get("variables").entries.filter(([, value]) => value.has("description")) : [];
  const globals = new Map([...predefined, ...variablesOf(resolved("variables")), ...(parent?.variables ?? [])]);
  for (const [name] of asked) globals.set(name, unknown(name));

  const workflow = resolved("workflow").get("rules");
  const choice = workflow.exists ? chooseRule(workflow, globals) : undefined;
  if (workflow.exists && !choice) return { jobs: [], incomplete: config.incomplete };
  for (const entry of variablesOf(choice?.rule.get("variables") ?? workflow)) globals.set(...entry);

  const stages = [
    ".pre",
    ...(top.has("stages") ? flatten(resolved("stages")).map(({ text }) => text) : ["build", "test", "deploy"]),
    ".post",
  ];
  const defaults = resolved("default");
  const keys = jobNamesOf(top);
  const entries = keys.flatMap((key) => {
    const { job: definition, complete } = resolveJob(key, top, loader.audit);
    if (!complete)
      loader.audit.skip(
        definition.place,
        `Job ${key} builds on a template that was not found, so it is only partly checked.`,
      );
    return matrixInstances(definition.get("parallel").get("matrix")).flatMap((matrix): Entry[] => {
      const variables = new Map([
        ...[...globals].filter(([name]) => predefined.has(name) || isInherited(definition, "variables", name)),
        ["CI_JOB_NAME", key],
        ...variablesOf(definition.get("variables")),
        ...matrix,
      ]);
      const chosen = definition.get("rules").exists ? chooseRule(definition.get("rules"), variables) : undefined;
      const guards = definition.get("rules").exists
        ? chosen?.guards
        : guardsOfFilters(definition, variables, workflow.exists || parent ? undefined : ["branches", "tags"]);
      if (!guards) return [];
      const rule = chosen?.rule ?? new Yaml(definition.place);
      for (const entry of variablesOf(rule.get("variables"))) variables.set(...entry);
      const setting = (name: string): Yaml => {
        const own = rule.get(name).or(definition.get(name));
        const inherits = INHERITED.includes(name) && isInherited(definition, "default", name);
        return inherits ? own.or(defaults.get(name)).or(top.get(name)) : own;
      };
      const instance = instanceName(key, matrix);
      const job = describeJob(
        { key, instance },
        setting,
        variables,
        request,
        definition.get("when").text === "manual" && !rule.has("when"),
      );
      Object.assign(job, {
        place: definition.place,
        guards: [...job.guards, ...guards],
        incomplete: !complete || parent?.job.incomplete,
      });
      return [
        {
          key,
          instance,
          job,
          setting,
          variables,
          stage: stages.indexOf(setting("stage").text ?? "test"),
          provides: [job],
        },
      ];
    });
  });

  const children = entries.flatMap((entry) => startChild(entry, request));
  for (const entry of entries) connect(entry, entries, config.incomplete ? undefined : keys, request);
  return { jobs: [...entries.map(({ job }) => job), ...children], incomplete: config.incomplete };
}

function isInherited(definition: Yaml, kind: "default" | "variables", name: string): boolean {
  const inherit = definition.get("inherit").get(kind);
  return !inherit.exists || inherit.text === "true" || inherit.texts.includes(name);
}

function describeJob(
  { key, instance }: Pick<Entry, "key" | "instance">,
  setting: Entry["setting"],
  variables: Map<string, string>,
  { parent, loader }: PipelineRequest,
  isOptional: boolean,
): Job {
  loader.audit.spend(10);
  const expand = (yaml: Yaml) => yaml.text && expandVariables(yaml.text, variables);
  const when = setting("when").text;
  const environment = expand(setting("environment").get("name").or(setting("environment")));
  if (environment) variables.set("CI_ENVIRONMENT_NAME", environment);
  const group = expand(setting("resource_group"));
  const allowFailure = setting("allow_failure");
  // A check that fails exits with 1. Allowing only 2 is for `plan -detailed-exitcode`.
  const isAllowed = allowFailure.isMap
    ? allowFailure.get("exit_codes").texts.includes("1")
    : allowFailure.text !== "false";
  return {
    name: parent ? `${parent.job.name} / ${key}` : key,
    place: setting("script").place,
    needs: parent ? [parent.job] : [],
    guards: parent?.job.guards ?? [],
    actions: setting("trigger").exists ? [] : actionsOf(instance, setting, variables, loader.audit),
    environment,
    manual: when === "manual",
    groups: [...(parent?.job.groups ?? []), ...(group ? [group] : [])],
    // Outside `rules`, a manual job holds up nothing unless it says so.
    mayFail: allowFailure.exists ? isAllowed : isOptional,
    survives: () => when === "always" || when === "on_failure",
  };
}

function startChild({ job, setting, variables, provides }: Entry, request: PipelineRequest): Job[] {
  const trigger = setting("trigger");
  if (!trigger.exists) return [];
  const depth = (request.parent?.depth ?? 0) + 1;
  const handedDown = new Map([...variables].filter(([name]) => !name.startsWith("CI_")));
  const predefined = new Map([...request.predefined, ["CI_PIPELINE_SOURCE", "parent_pipeline"]]);
  const child =
    trigger.has("include") && depth <= MAX_CHILD_DEPTH
      ? buildPipeline(trigger.get("include"), { ...request, predefined, parent: { job, variables: handedDown, depth } })
      : undefined;
  if (!child || child.incomplete)
    job.actions = opaqueActions(request.loader.audit, "The pipeline that this job triggers", trigger.place);
  if (trigger.has("strategy")) provides.push(...(child?.jobs ?? []));
  return child?.jobs ?? [];
}

/** `defined` is absent when an include that we could not read may define more jobs. */
function connect(
  entry: Entry,
  entries: Entry[],
  defined: string[] | undefined,
  { checks, trigger, loader }: PipelineRequest,
): void {
  const { job, setting } = entry;
  loader.audit.spend(entries.length / 20);
  if (!setting("needs").exists)
    job.needs.push(...entries.filter(({ stage }) => stage < entry.stage).flatMap(({ provides }) => provides));
  for (const key of ["needs", "dependencies"]) {
    const references = flatten(setting(key))
      .filter((at) => !at.has("project") && !at.has("pipeline"))
      .flatMap((at) => namesNeeded(at, entry.variables).map((need) => ({ at, need })));
    for (const { at, need } of references) {
      const found = entries.filter(
        (other) =>
          other.instance === need || other.key === (other.setting("parallel").text ? withoutCopyNumber(need) : need),
      );
      const isCircular = found.some((other) => waitsFor(other.job, job));
      const isOptional = at.get("optional").text === "true";
      if (key === "needs" && !isCircular) {
        job.needs.push(...found.flatMap(({ provides }) => provides));
        // Naming a manual job in `needs` does wait for it.
        for (const other of found)
          if (other.job.manual && !other.setting("allow_failure").exists) other.job.mayFail = false;
        if (!isOptional && found.length === 1) job.guards = [...job.guards, ...found[0]!.job.guards];
      }
      if (isOptional || (found.length === 0 && !defined)) continue;
      const problem = isCircular
        ? "in turn waits for it"
        : !defined?.includes(need.replace(/: \[.*\]$/, "")) && !defined?.includes(need) && found.length === 0
          ? "does not exist"
          : undefined;
      checks.push({
        job: job.name,
        need,
        at,
        trigger,
        problem: problem ?? (found.length === 0 && key === "needs" ? "is left out" : undefined),
      });
    }
  }
}

function waitsFor(job: Job, other: Job): boolean {
  return job === other || ancestorsOf(job).includes(other);
}
