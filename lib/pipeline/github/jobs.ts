import { posix } from "node:path";
import type { AuditContext } from "../audit-context";
import { ancestorsOf, type Job, unconditional } from "../model";
import { opaqueActions, Runner } from "../runner";
import { unknown } from "../symbolic";
import type { Place } from "../types";
import type { Yaml } from "../yaml";
import { type Context, guardsOf, interpolate, open, type Scope, truthOf } from "./expression";
import { evaluateYaml, matrixInstances } from "./matrix";
import { evaluateMap, runSteps } from "./steps";

/** A job whose own condition holds, but which is skipped because one that it needs is. */
export interface Blocked {
  place: Place;
  /** Absent when that job is only blocked in turn. */
  need?: string;
}

/** A workflow, as a trigger starts it or another workflow's job calls it. */
export interface Call {
  audit: AuditContext;
  load(file: string): Yaml | undefined;
  blocked: Map<Job, Blocked>;
  scope: Scope;
  caller?: Pick<Job, "name" | "needs" | "guards" | "groups" | "survives">;
  depth: number;
}

interface Built {
  jobs: Job[];
  outputs: Context;
}

const MAX_DEPTH = 10;

export function buildWorkflow(workflow: Yaml, call: Call): Built {
  const { audit, caller } = call;
  const definitions = workflow.get("jobs");
  const built = new Map<string, Built>();
  const pending = new Set<string>();

  function build(id: string): Built {
    if (built.has(id)) return built.get(id)!;
    pending.add(id);
    const definition = definitions.get(id);
    const needs = new Map<string, Built>();
    for (const { text: written = "", place } of definition.get("needs").items) {
      const need = definitions.has(written)
        ? written
        : definitions.entries.find(([it]) => it.toLowerCase() === written.toLowerCase())?.[0];
      if (need !== undefined && !pending.has(need) && pending.size < 500) needs.set(need, build(need));
      else {
        const problem = need === undefined ? "does not exist" : "in turn waits for it";
        audit.report(
          "broken-needs",
          place,
          `${id} needs ${written}`,
          `Job ${id} needs ${written}, which ${problem}.`,
          `${place.file} ${id} ${written}`,
        );
      }
    }
    pending.delete(id);
    return built.set(id, buildJob(id, definition, needs, workflow, call)).get(id)!;
  }

  const jobs = definitions.entries.flatMap(([id]) => build(id).jobs);
  const scope = { ...call.scope, jobs: Object.fromEntries([...built].map(([id, { outputs }]) => [id, { outputs }])) };
  const declared = workflow.get("on").get("workflow_call").get("outputs").entries;
  const outputs = Object.fromEntries(
    declared.map(([name, output]) => [name, interpolate(output.get("value").text ?? "", scope)]),
  );
  return { jobs, outputs: caller ? outputs : {} };
}

function buildJob(id: string, definition: Yaml, needs: Map<string, Built>, workflow: Yaml, call: Call): Built {
  const { audit, caller, blocked } = call;
  const name = caller ? `${caller.name} / ${id}` : id;
  const isSkipped = ({ jobs }: Built) => jobs.every((job) => blocked.has(job));
  const skipped = [...needs].find(([, need]) => isSkipped(need));

  /** The job's scope, had each need ended as `resultOf` says. */
  const scopeIf = (resultOf: (need: Built) => string | false, status?: Scope["status"]): Scope => {
    const results = [...needs].map(([key, need]) => [
      key,
      { outputs: need.outputs, result: resultOf(need) || (isSkipped(need) ? "skipped" : "success") },
    ]);
    return { ...call.scope, needs: open("needs", Object.fromEntries(results)), ...(status && { status }) };
  };
  const condition = definition.get("if").text;
  const scope = scopeIf(() => false);
  const onFailure = guardsOf(
    condition,
    scopeIf(() => "failure", "failure"),
  );
  const actual = guardsOf(
    condition,
    scopeIf(() => false, skipped && "skipped"),
  );
  const own = actual || guardsOf(condition, scope) || (onFailure && [...onFailure, unknown("failure")]);
  if (!own) return { jobs: [], outputs: {} };

  const required = [...needs.values()].filter(
    (need) =>
      !guardsOf(
        condition,
        scopeIf((it) => it === need && "skipped", "skipped"),
      ),
  );
  const inherited = required.flatMap(
    ({ jobs: [first, ...others] }) =>
      first?.guards.filter((guard) => others.every((job) => job.guards.includes(guard))) ?? [],
  );
  const waitsFor = [...(caller?.needs ?? []), ...[...needs.values()].flatMap(({ jobs }) => jobs)];
  const survives = (earlier: Job): boolean => {
    if (caller && ancestorsOf(caller as Job).includes(earlier)) return caller.survives(earlier);
    const resultOf = ({ jobs }: Built) =>
      jobs.includes(earlier)
        ? "failure"
        : jobs.some((job) => ancestorsOf(job).includes(earlier) && !job.survives(earlier)) && "skipped";
    return guardsOf(condition, scopeIf(resultOf, "failure")) !== false;
  };

  const instances = matrixInstances(definition.get("strategy").get("matrix"), scope).map((matrix): Built => {
    audit.spend(10 + waitsFor.length);
    const inner = { ...scope, matrix };
    const groups = [workflow, definition].flatMap((owner) => {
      const group = owner.get("concurrency").text ?? owner.get("concurrency").get("group").text;
      return group ? [interpolate(group, inner)] : [];
    });
    const job: Job = {
      name,
      place: definition.place,
      needs: waitsFor,
      guards: [...new Set([...(caller?.guards ?? []), ...inherited, ...own])],
      groups: [...(caller?.groups ?? []), ...groups],
      survives,
      actions: [],
      manual: false,
      mayFail: truthOf(evaluateYaml(definition.get("continue-on-error"), inner)) !== false,
    };
    return definition.has("uses")
      ? callWorkflow(job, definition, inner, call)
      : runJob(job, definition, workflow, inner, call);
  });

  const jobs = instances.flatMap((instance) => instance.jobs);
  if (skipped && !actual) {
    for (const job of jobs)
      blocked.set(job, {
        place: definition.get("needs").place,
        need: skipped[1].jobs.length === 0 ? skipped[0] : undefined,
      });
  }
  return { jobs, outputs: instances.length === 1 ? instances[0]!.outputs : open(`${name}.outputs`) };
}

function runJob(job: Job, definition: Yaml, workflow: Yaml, scope: Scope, { audit, load }: Call): Built {
  const runner = new Runner(audit, true);
  const env = new Map([...evaluateMap(workflow.get("env"), scope), ...evaluateMap(definition.get("env"), scope)]);
  const setting = (key: string) =>
    definition.get("defaults").get("run").get(key).or(workflow.get("defaults").get("run").get(key)).text;
  const image = definition.get("container").get("image").or(definition.get("container"));
  if (image.text) runner.useImage(interpolate(image.text, scope), unconditional(image.place));
  const environment = definition.get("environment").get("name").or(definition.get("environment")).text;

  const defaults = { directory: setting("working-directory"), shell: setting("shell") };
  const after = runSteps(definition.get("steps"), {
    runner,
    label: job.name,
    scope,
    env,
    defaults,
    outer: unconditional(job.place),
    load,
    depth: 0,
  });
  return {
    jobs: [{ ...job, actions: runner.actions, environment: interpolate(environment ?? "", scope) || undefined }],
    outputs: Object.fromEntries(evaluateMap(definition.get("outputs"), after)),
  };
}

function callWorkflow(job: Job, definition: Yaml, scope: Scope, call: Call): Built {
  const { text: uses = "", place } = definition.get("uses");
  const workflow = uses.startsWith("./") && call.depth < MAX_DEPTH ? call.load(posix.normalize(uses)) : undefined;
  if (!workflow) {
    const actions = opaqueActions(call.audit, `The workflow ${uses}`, place);
    return { jobs: [{ ...job, actions }], outputs: open(`${job.name}.outputs`) };
  }
  const declared = workflow
    .get("on")
    .get("workflow_call")
    .get("inputs")
    .entries.map(([name, input]) => {
      const value = evaluateYaml(definition.get("with").get(name).or(input.get("default")), scope);
      return [
        name,
        input.get("type").text === "boolean"
          ? (value ?? false)
          : typeof value === "boolean"
            ? String(value)
            : (value ?? ""),
      ];
    });
  const secrets = definition.get("secrets").isMap
    ? open("secrets", Object.fromEntries(evaluateMap(definition.get("secrets"), scope)))
    : scope.secrets!;
  const inner = { ...call.scope, inputs: Object.fromEntries(declared), secrets };
  return buildWorkflow(workflow, { ...call, scope: inner, caller: job, depth: call.depth + 1 });
}
