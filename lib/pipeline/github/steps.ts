import { posix } from "node:path";
import type { Circumstances } from "../model";
import { MENTIONS_TERRAFORM, type Runner, WORKSPACE } from "../runner";
import { runScript } from "../shell/interpret";
import { setOptions } from "../shell/simple-command";
import { newShell } from "../shell/state";
import { bounded, unknown } from "../symbolic";
import type { Yaml } from "../yaml";
import { type Context, evaluateTemplate, guardsOf, interpolate, open, type Scope, textOf, truthOf } from "./expression";
import { recordAction } from "./known-actions";
import { evaluateYaml } from "./matrix";

export interface StepsContext {
  runner: Runner;
  /** Names the unknown outputs of these steps. */
  label: string;
  scope: Scope;
  /** The job's, which steps add to. */
  env: Map<string, string>;
  /** The variables of the step that calls a composite action. */
  outerEnv?: Map<string, string>;
  defaults: { directory?: string; shell?: string };
  outer: Omit<Circumstances, "place">;
  load(file: string): Yaml | undefined;
  depth: number;
}

const MAX_DEPTH = 10;
const [ENV_FILE, OUTPUT_FILE] = [unknown("GITHUB_ENV"), unknown("GITHUB_OUTPUT")];
const DEFAULT_VARIABLES = ["ref", "ref_name", "event_name", "sha", "run_id", "head_ref", "base_ref", "workspace"];

export function evaluateMap(yaml: Yaml, scope: Scope): [string, string][] {
  return yaml.entries.map(([key, value]) => [key, bounded(interpolate(value.text ?? "", scope))]);
}

/** Returns the scope as it is after the steps, from which outputs are read. */
export function runSteps(steps: Yaml, context: StepsContext): Scope {
  const results: Context = {};
  const scopeWith = (env: Iterable<[string, string]>): Scope => {
    return { ...context.scope, steps: results, env: open("env", Object.fromEntries(env)) };
  };
  for (const step of steps.items) {
    context.runner.audit.spend();
    const inherited = [...context.env, ...(context.outerEnv ?? [])];
    const env = new Map([...inherited, ...evaluateMap(step.get("env"), scopeWith(inherited))]);
    const scope = scopeWith(env);
    const id = step.get("id").text ?? "";
    const condition = step.get("if").text;
    const afterFailure = guardsOf(condition, { ...scope, status: "failure", steps: failed(results) });
    const guards = guardsOf(condition, scope) || (afterFailure && [...afterFailure, unknown("failure")]);
    if (!guards) {
      results[id] = { outputs: {}, outcome: "skipped", conclusion: "skipped" };
      continue;
    }
    const continues = truthOf(evaluateYaml(step.get("continue-on-error"), scope)) !== false;
    const isJudgedLater = () => id !== "" && JSON.stringify(steps).includes(`steps.${id}.outcome`);
    const at: Circumstances = {
      place: step.get("uses").or(step.get("run")).place,
      guards: [...context.outer.guards, ...guards],
      onFailure: continues ? (isJudgedLater() ? "unknown" : "swallowed") : context.outer.onFailure,
      afterFailure: context.outer.afterFailure || afterFailure !== false,
    };
    const outputs = step.has("run")
      ? runShellStep(step, scope, env, at, context)
      : runActionStep(step, scope, env, at, context);
    results[id] = {
      outputs: open(`${context.label}.${id}.outputs`, outputs),
      outcome: "success",
      conclusion: "success",
    };
  }
  return scopeWith(context.env);
}

function failed(results: Context): Context {
  const failure = { outcome: "failure", conclusion: "failure" };
  return Object.fromEntries(
    Object.entries(results).map(([id, result]) => [id, { ...(result as Context), ...failure }]),
  );
}

function runShellStep(
  step: Yaml,
  scope: Scope,
  env: Map<string, string>,
  at: Circumstances,
  context: StepsContext,
): Context {
  const { runner, defaults } = context;
  const script = step.get("run");
  const text = interpolate(script.text ?? "", scope);
  const program = step.get("shell").text ?? defaults.shell ?? "";
  if (program && !/^(\S*\/)?(ba)?sh\b/.test(program)) {
    if (MENTIONS_TERRAFORM.test(text)) runner.record({ kind: "opaque", what: `A ${program.split(" ")[0]} script` }, at);
    return {};
  }
  const builtIn = DEFAULT_VARIABLES.map((name): [string, string] => {
    return [`GITHUB_${name.toUpperCase()}`, textOf(evaluateTemplate(`\${{ github.${name} }}`, scope))];
  });
  const directory = interpolate(step.get("working-directory").text ?? defaults.directory ?? ".", scope);
  const variables = new Map([...builtIn, ["RUNNER_TEMP", "/temp"], ...env]);
  const actionPath = (scope.github as Context).action_path;
  if (actionPath) variables.set("GITHUB_ACTION_PATH", textOf(actionPath));
  // Only an explicit `shell: bash` turns pipefail on.
  const shell = newShell(runner, posix.resolve(WORKSPACE, directory), variables, program === "bash");
  if (program.includes("{0}")) {
    shell.errexit = false;
    setOptions(program.split(/\s+/), shell);
  }
  shell.appended.set(ENV_FILE, []).set(OUTPUT_FILE, []);
  runScript({ text, placeOfLine: (index) => script.placeOfLine(index) }, shell, at);

  for (const entry of assignments(shell.appended.get(ENV_FILE)!)) context.env.set(...entry);
  const outputs = assignments(shell.appended.get(OUTPUT_FILE)!);
  // An output that is only written on some paths is a condition, which later steps must not take as settled.
  return /\b(if|case)\b|&&|\|\|/.test(text) || at.guards.length > 0 ? {} : Object.fromEntries(outputs);
}

function assignments(lines: string[]): Map<string, string> {
  const values = new Map<string, string>();
  for (const line of lines) {
    const [, name, value = ""] = /^([\w-]+)=(.*)$/s.exec(line) ?? [];
    if (name) values.set(name, (values.get(name) ?? value) === value ? value : unknown(name));
  }
  return values;
}

function runActionStep(
  step: Yaml,
  scope: Scope,
  env: Map<string, string>,
  at: Circumstances,
  context: StepsContext,
): Context {
  const { runner } = context;
  const uses = step.get("uses").text ?? "";
  const inputs = new Map(evaluateMap(step.get("with"), scope).map(([key, value]) => [key.toLowerCase(), value]));
  if (!uses.startsWith("./")) {
    const atInput = (key: string) => ({ ...at, place: step.get("with").get(key).or(step.get("uses")).place });
    const [name = "", ref = ""] = uses.split("@");
    const given = new Map([...inputs].filter(([, value]) => value));
    recordAction({ name: name.toLowerCase(), ref, inputs: given, env, runner, at, atInput });
    return {};
  }
  const folder = posix.resolve(WORKSPACE, uses);
  const dir = runner.inRepository(folder);
  const action = context.load(posix.join(dir, "action.yml")) ?? context.load(posix.join(dir, "action.yaml"));
  if (action?.get("runs").get("using").text !== "composite" || context.depth >= MAX_DEPTH) {
    const mayDeliver = !action || context.depth >= MAX_DEPTH || MENTIONS_TERRAFORM.test(JSON.stringify([uses, action]));
    if (mayDeliver) runner.record({ kind: "opaque", what: `The action ${uses}` }, at);
    return {};
  }
  const defaults = action
    .get("inputs")
    .entries.map(([name, input]) => [name.toLowerCase(), interpolate(input.get("default").text ?? "", scope)]);
  const after = runSteps(action.get("runs").get("steps"), {
    ...context,
    label: `${context.label}.${step.get("id").text}`,
    scope: {
      ...scope,
      inputs: Object.fromEntries([...defaults, ...inputs]),
      github: { ...(scope.github as Context), action_path: folder },
    },
    outerEnv: new Map([...(context.outerEnv ?? []), ...evaluateMap(step.get("env"), scope)]),
    defaults: {},
    outer: at,
    depth: context.depth + 1,
  });
  return Object.fromEntries(
    action.get("outputs").entries.map(([name, output]) => [name, interpolate(output.get("value").text ?? "", after)]),
  );
}
