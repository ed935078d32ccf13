import { evaluateBody } from "../hcl/eval/expressions/body";
import { encodeJson } from "../hcl/eval/functions/json";
import { findAttribute } from "../hcl/eval/values/access";
import {
  computedFrom,
  isMapping,
  isSequence,
  mapping,
  sequence,
  spoiledBy,
  text,
  toJson,
  unknown,
  unknownIn,
  type Unknown,
  type Value,
} from "../hcl/eval/values/value";
import { collectInputs, textInput, type Input } from "../hcl/eval/variables/inputs";
import { blocksNamed } from "../hcl/syntax/nodes";
import type { VariableSource } from "../hcl/types";
import type { ConfigFile } from "./config-file";
import { CHECKOUT } from "./paths";

/** Terragrunt passes `inputs` as `TF_VAR_*`, so any variable file, or the real environment, outranks them. */
export function unitInputs(
  unit: ConfigFile,
  files: VariableSource[],
  given: VariableSource[],
): (name: string) => Input | undefined {
  const extra = extraArguments(unit);
  const [ambient, flags] = [given.filter(({ isAmbient }) => isAmbient), given.filter(({ isAmbient }) => !isAmbient)];
  const others = collectInputs(unit.context.paths.tree, [...files, ...ambient, ...extra.sources, ...flags]);
  const inputs = unit.inputs();
  return (name) => {
    const { unreadable } = extra;
    if (unreadable) return () => unreadable;
    const value = findAttribute(inputs, name);
    return (
      others.files.get(name) ?? others.environment.get(name) ?? (value && throughEnvironment(name, portable(value)))
    );
  };
}

/** Anything but a string travels as JSON, which only a variable of a complex type decodes. */
function throughEnvironment(name: string, value: Value): Input {
  return (scope, takesText) => {
    if (value.kind === "string" && !takesText)
      return { ...textInput(name, value.value)(scope, false), from: computedFrom([value]) };
    if (!takesText || !("contents" in value)) return value;
    return unknownIn(value) ? spoiledBy([value]) : text(encodeJson(value), computedFrom([value]));
  };
}

/** As it is after JSON, with any path into the checkout unknown. */
function portable(value: Value): Value {
  if (isSequence(value)) return sequence("tuple", value.items.map(portable), value.from);
  if (isMapping(value))
    return mapping(
      "object",
      [...value.entries].map(([key, entry]) => [key, portable(entry)]),
      value.from,
    );
  const isLocal = value.kind === "string" && value.value.includes(CHECKOUT);
  return isLocal ? unknown("it depends on where the repository is checked out", value.from) : value;
}

/** The variables that `extra_arguments` blocks add to a plan. */
function extraArguments(unit: ConfigFile): { sources: VariableSource[]; unreadable?: Unknown } {
  const { paths } = unit.context;
  const blocks = unit.layers.flatMap((file) =>
    blocksNamed(file.body, "terraform")
      .flatMap((block) => blocksNamed(block, "extra_arguments"))
      .map((block) => [block.labels[0], evaluateBody(block, file)] as const),
  );
  const sources: VariableSource[] = [];
  for (const { entries } of new Map(blocks).values()) {
    const texts = (name: string) => {
      const list = entries.get(name);
      return list && isSequence(list) ? list.items.flatMap((item) => (item.kind === "string" ? [item.value] : [])) : [];
    };
    if (!texts("commands").some((command) => command === "plan" || command === "apply")) continue;
    const spoiled = ["arguments", "required_var_files", "optional_var_files"]
      .flatMap((name) => entries.get(name) ?? [])
      .filter(unknownIn);
    if (spoiled.length > 0)
      return { sources, unreadable: unknown(`extra_arguments may set it, and ${spoiledBy(spoiled).reason}`) };

    const env = entries.get("env_vars");
    for (const [key, value] of env && isMapping(env) ? env.entries : []) {
      if (!key.startsWith("TF_VAR_")) continue;
      if (value.kind === "unknown") sources.push({ kind: "unknown", name: key.slice(7), reason: value.reason });
      else sources.push({ kind: "environment", env: { [key]: String(toJson(value)) } });
    }
    const flags = texts("arguments")
      .join("\0")
      .replace(/(^|\0)(--?var(-file)?)\0/g, "$1$2=")
      .split("\0");
    const optional = texts("optional_var_files").filter((path) => paths.tree.realPath(paths.inTree(path, unit.dir)));
    for (const flag of [
      ...flags,
      ...[...texts("required_var_files"), ...optional].map((path) => `-var-file=${path}`),
    ]) {
      const [, file, name, value] = /^--?var(?:-file=(.+)|=([^=]+)=(.*))$/s.exec(flag) ?? [];
      const found =
        file && paths.tree.realPath(paths.inTree(file, unit.dir)) && unit.context.parse(paths.inTree(file, unit.dir));
      if (found) sources.push({ kind: "file", path: found.file.path });
      else if (file)
        return { sources, unreadable: unknown("a variable file that extra_arguments names is not in the repository") };
      else if (name) sources.push({ kind: "value", name, value: value! });
    }
  }
  return { sources };
}
