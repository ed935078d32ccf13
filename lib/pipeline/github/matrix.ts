import { UserError } from "../../base/user-error";
import { unknown } from "../symbolic";
import type { Yaml } from "../yaml";
import { type Context, evaluateTemplate, open, type Scope, type Value } from "./expression";

const MAX_INSTANCES = 1024;

export function evaluateYaml(yaml: Yaml, scope: Scope): Value {
  if (yaml.text !== undefined)
    return /^(true|false)$/.test(yaml.text) ? yaml.text === "true" : evaluateTemplate(yaml.text, scope);
  if (yaml.isMap) return Object.fromEntries(yaml.entries.map(([key, child]) => [key, evaluateYaml(child, scope)]));
  return yaml.exists ? yaml.items.map((item) => evaluateYaml(item, scope)) : null;
}

/** A matrix that is computed in the run gives one instance, with unknown values. */
export function matrixInstances(yaml: Yaml, scope: Scope): Context[] {
  const matrix = evaluateYaml(yaml, scope);
  if (matrix === null) return [{}];
  if (typeof matrix !== "object" || Array.isArray(matrix)) return [open("matrix")];
  const { include = [], exclude = [], ...axes } = matrix;
  if (!Array.isArray(include)) return [open("matrix")];

  let instances: Context[] = Object.keys(axes).length > 0 ? [{}] : [];
  for (const [name, values] of Object.entries(axes)) {
    const options = Array.isArray(values) ? values : [unknown(`matrix.${name}`)];
    if (instances.length * options.length > MAX_INSTANCES) {
      const problem = `The matrix has more than the limit of ${MAX_INSTANCES} combinations. Make it smaller.`;
      throw new UserError(`${yaml.place.file}:${yaml.place.line}: ${problem}`, "limit");
    }
    instances = instances.flatMap((instance) => options.map((value) => ({ ...instance, [name]: value })));
  }
  const agrees = (instance: Context, entry: Context, names: string[]) =>
    names.every((name) => JSON.stringify(instance[name]) === JSON.stringify(entry[name]));
  const excluded = (Array.isArray(exclude) ? exclude : []).filter(isContext);
  instances = instances.filter((instance) => !excluded.some((entry) => agrees(instance, entry, Object.keys(entry))));

  const added: Context[] = [];
  for (const entry of include.filter(isContext)) {
    const extended = instances.filter((instance) =>
      agrees(
        instance,
        entry,
        Object.keys(entry).filter((name) => name in axes),
      ),
    );
    for (const instance of extended) Object.assign(instance, entry);
    if (extended.length === 0) added.push(entry);
  }
  return [...instances, ...added];
}

function isContext(value: Value): value is Context {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
