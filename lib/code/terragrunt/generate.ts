/** The files that `generate` blocks would write, read without writing them. */
import { isUserError } from "../../base/user-error";
import { isCodeFile, type ModuleFiles } from "../hcl/config/module";
import { evaluate } from "../hcl/eval/expressions/expression";
import { findAttribute } from "../hcl/eval/values/access";
import { asText } from "../hcl/eval/values/convert";
import { isMapping, type Value } from "../hcl/eval/values/value";
import { blocksNamed, type Expression, type Node } from "../hcl/syntax/nodes";
import { parseGenerated } from "../hcl/syntax/parse";
import type { VariableSource } from "../hcl/types";
import type { ConfigFile } from "./config-file";

interface Generator {
  node: Node;
  setting(name: string): Value | undefined;
  /** Undefined when not even its outline is known. */
  contents(): string | undefined;
}

export interface Generated {
  variables: VariableSource[];
  incomplete?: string;
}

/** No such function exists, so what uses it is unknown. */
const UNKNOWN_CALL = "a_value_that_terragrunt_computes()";

/** Adds the generated code to `files`. */
export function applyGenerators(unit: ConfigFile, files: ModuleFiles): Generated {
  const result: Generated = { variables: [] };
  for (const [label, { node, setting, contents }] of generatorsOf(unit)) {
    const [path, disable, ifExists] = ["path", "disable", "if_exists"]
      .map(setting)
      .map((value) => value && "value" in value && value.value);
    if (disable === true || (typeof path === "string" && ifExists === "skip" && files.has(path))) continue;
    const isVariables = /(^terraform|\.auto)\.tfvars(\.json)?$/.test(String(path));
    if (typeof path === "string" && !isVariables && (path.includes("/") || !isCodeFile(path))) continue;
    try {
      const text = contents();
      if (typeof path === "string" && text !== undefined) {
        const parsed = parseGenerated(path, text, node);
        if (isVariables) result.variables.push({ kind: "text", label: path, text });
        else files.set(path, parsed);
        continue;
      }
    } catch (error) {
      if (!isUserError(error)) throw error;
    }
    result.incomplete = `the file that generate "${label}" writes is not known`;
    unit.host.run.warn(result.incomplete, node);
  }
  return result;
}

function generatorsOf(unit: ConfigFile): Map<string, Generator> {
  const generators = new Map<string, Generator>();
  for (const file of unit.layers) {
    const all = file.setting(file.body, "generate");
    for (const [label, value] of all && isMapping(all) ? all.entries : []) {
      const setting = (name: string) => (isMapping(value) ? findAttribute(value, name) : undefined);
      generators.set(label, {
        node: file.body.attributes.get("generate")!,
        setting,
        contents: () => textOf(setting("contents")),
      });
    }
    for (const block of blocksNamed(file.body, "generate")) {
      const expression = block.attributes.get("contents")?.value;
      generators.set(block.labels[0] ?? "", {
        node: block,
        setting: (name) => file.setting(block, name),
        contents: () =>
          expression?.type === "template" ? render(expression.parts, file) : textOf(file.setting(block, "contents")),
      });
    }
  }
  return generators;
}

function textOf(value: Value | undefined): string | undefined {
  return value?.kind === "string" ? value.value : undefined;
}

/** An unknown account id in a provider's role must not cost us its region and default tags. */
function render(parts: Expression[], file: ConfigFile, text: string | undefined = ""): string | undefined {
  const valueOf = (part: Expression) => file.host.run.guard("contents", part, () => evaluate(part, file));
  for (const part of parts) {
    const test = part.type === "conditional" && valueOf(part.condition);
    const branch = test && test.kind === "bool" && !test.from.defaults && (test.value ? part.then : part.otherwise);
    if (branch && branch.type === "template") {
      text = render(branch.parts, file, text);
      if (text === undefined) return undefined;
      continue;
    }
    const value = valueOf(part);
    // Text cannot carry marks, so a secret, or a default that may be overridden, stays out unless it finds the state.
    const isPlain = (!value.from.defaults || /\bbackend\s+"/.test(text)) && !value.from.sensitive;
    const line = text.slice(text.lastIndexOf("\n") + 1);
    if ("value" in value && isPlain) text += asText(value);
    else if (line.split(/(?<!\\)"/).length % 2 === 0) text += `\${${UNKNOWN_CALL}}`;
    else if (line.includes("=")) text += UNKNOWN_CALL;
    else return undefined;
  }
  return text;
}
