import { posix } from "node:path";
import { UserError } from "../../base/user-error";
import type { AuditContext } from "../audit-context";
import { type Action, unconditional } from "../model";
import { Runner, WORKSPACE } from "../runner";
import { runScript } from "../shell/interpret";
import { newShell } from "../shell/state";
import type { Yaml } from "../yaml";
import { expandVariables, flatten, type Variables } from "./conditions";

const MAX_INSTANCES = 200;

export function variablesOf(yaml: Yaml): [string, string][] {
  return yaml.entries.map(([name, value]) => [name, value.get("value").or(value).text ?? ""]);
}

/** The variables of each instance of `parallel: matrix`. */
export function matrixInstances(matrix: Yaml): [string, string][][] {
  const instances = matrix.items.flatMap((entry) =>
    entry.entries.reduce<[string, string][][]>(
      (partial, [name, values]) => {
        if (partial.length * values.items.length > MAX_INSTANCES) {
          const problem = `The matrix has more than the limit of ${MAX_INSTANCES} jobs. Make it smaller.`;
          throw new UserError(`${matrix.place.file}:${matrix.place.line}: ${problem}`, "limit");
        }
        return partial.flatMap((instance) =>
          values.texts.map((value): [string, string][] => [...instance, [name, value]]),
        );
      },
      [[]],
    ),
  );
  return instances.length > 0 ? instances : [[]];
}

/** What the job does, from its image to its artifacts. `setting` gives a key with the defaults applied. */
export function actionsOf(
  name: string,
  setting: (key: string) => Yaml,
  variables: Variables,
  audit: AuditContext,
): Action[] {
  const runner = new Runner(audit);
  const at = ({ place }: Yaml) => unconditional(place);
  const expand = (text: string) => expandVariables(text, variables);
  const pathsOf = (owner: Yaml, key = "paths") =>
    flatten(owner.get(key)).map(({ text = "" }) => posix.resolve(WORKSPACE, expand(text)));

  const image = setting("image").get("name").or(setting("image"));
  if (image.text) runner.useImage(expand(image.text), at(image));
  for (const cache of setting("cache").items) {
    for (const pattern of pathsOf(cache)) runner.record({ kind: "fetch", pattern, via: "a cache" }, at(cache));
  }
  for (const need of flatten(setting("needs")).filter((it) => it.has("project") || it.has("pipeline"))) {
    runner.record({ kind: "fetch", pattern: "*", via: "another pipeline's artifact" }, at(need));
  }
  for (const source of artifactSources(setting, variables)) {
    runner.record({ kind: "download", name: source, into: WORKSPACE, nested: false }, at(setting("script")));
  }

  const expanded = new Map([...variables].map(([key, value]) => [key, expand(value)]));
  const shell = newShell(runner, WORKSPACE, expanded, true);
  for (const key of ["before_script", "script", "after_script"]) {
    const lines = flatten(setting(key));
    for (const line of lines) {
      // After `set +e`, only the last line's status is sure to count.
      const counts = shell.errexit || (key === "script" && line === lines.at(-1));
      const onFailure = key === "after_script" ? "swallowed" : counts ? "stops" : "unknown";
      const script = { text: line.text ?? "", placeOfLine: (index: number) => line.placeOfLine(index) };
      if (runScript(script, shell, { ...at(line), onFailure, afterFailure: key === "after_script" }).left === "exit")
        break;
    }
  }
  if (setting("run").exists) runner.record({ kind: "opaque", what: "A job made of steps" }, at(setting("run")));

  const artifacts = setting("artifacts");
  const paths = artifacts.get("untracked").text === "true" ? [WORKSPACE] : pathsOf(artifacts);
  if (paths.length > 0 && artifacts.get("when").text !== "on_failure") {
    const afterFailure = artifacts.get("when").text === "always";
    const excluded = pathsOf(artifacts, "exclude");
    runner.record(
      { kind: "upload", name, paths, excluded, base: WORKSPACE, keepsHidden: true },
      { ...at(artifacts), afterFailure },
    );
  }
  return runner.actions;
}

/** The jobs whose artifacts it receives, of those that it waits for. */
function artifactSources(setting: (key: string) => Yaml, variables: Variables): string[] {
  const references = setting("dependencies").or(setting("needs"));
  if (!references.exists) return ["*"];
  return flatten(references)
    .filter((need) => need.get("artifacts").text !== "false")
    .flatMap((need) => namesNeeded(need, variables))
    .flatMap((name) => [name, `${name}: [*]`, withoutCopyNumber(name)]);
}

/** `plan 1/2` is one copy of a job with `parallel: 2`. */
export function withoutCopyNumber(name: string): string {
  return name.replace(/ \d+\/\d+$/, "");
}

/** As GitLab names one instance of a matrix: `plan: [prod, eu]`. */
export function instanceName(key: string, matrix: [string, string][]): string {
  return matrix.length > 0 ? `${key}: [${matrix.map(([, value]) => value).join(", ")}]` : key;
}

/** The job that an entry of `needs` or `dependencies` names, or the instances that it picks from that job's matrix. */
export function namesNeeded(need: Yaml, variables: Variables): string[] {
  return matrixInstances(need.get("parallel").get("matrix")).map((matrix) =>
    instanceName(need.get("job").or(need).text ?? "", matrix).replace(
      /\$\[\[\s*matrix\.([\w-]+)\s*\]\]/g,
      (written, name: string) => variables.get(name) ?? written,
    ),
  );
}
