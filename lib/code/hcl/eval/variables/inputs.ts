import { posix } from "node:path";
import { UserError } from "../../../../base/user-error";
import type { SourceTree } from "../../../../git/source-tree";
import { parseTreeFile } from "../../config/module";
import type { Attribute } from "../../syntax/nodes";
import { parseExpressionText } from "../../syntax/parse";
import type { VariableSource } from "../../types";
import { evaluate } from "../expressions/expression";
import type { Scope } from "../expressions/scope";
import { marked, via, type Hop } from "../values/provenance";
import { text, unknown, type Value } from "../values/value";
import { assignmentsOf, parseVariableText, pastedName } from "./variable-text";

/** A root variable's value. Bare text is a string for a variable of a primitive type or none, and HCL otherwise. */
export type Input = (scope: Scope, takesText: boolean) => Value;

export interface Inputs {
  /** `TF_VAR_*`, which every file outranks. */
  environment: Map<string, Input>;
  files: Map<string, Input>;
}

export function automaticVariableFiles(tree: SourceTree, dir: string): string[] {
  const names = tree.list(dir).flatMap(({ name, type }) => (type === "file" ? [name] : []));
  const standard = names.filter((name) => /^terraform\.tfvars(\.json)?$/.test(name));
  const automatic = names.filter((name) => /\.auto\.tfvars(\.json)?$/.test(name));
  return [...standard, ...automatic].map((name) => posix.join(dir, name));
}

export type Environment = Record<string, { value: string; isSecret: boolean }>;

/** Every environment variable among the sources, pasted ones included. */
export function environmentOf(sources: VariableSource[]): Environment {
  const entries = sources.flatMap((source) => {
    const env =
      source.kind === "text" ? parseVariableText(source.label, source.text).env : "env" in source ? source.env : {};
    return Object.entries(env).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, { value, isSecret: keepsSecret(source, pastedName(name)) }]],
    );
  });
  return Object.fromEntries(entries);
}

export function keepsSecret(source: VariableSource, name: string): boolean {
  return source.kind === "text" && source.secretExcept !== undefined && !source.secretExcept.includes(name);
}

function secretIf(sensitive: boolean, input: Input): Input {
  return sensitive ? (scope, takesText) => marked(input(scope, takesText), { sensitive }) : input;
}

/** Later sources win. */
export function collectInputs(tree: SourceTree, sources: VariableSource[]): Inputs {
  const inputs: Inputs = { environment: new Map(), files: new Map() };
  for (const [name, { value, isSecret }] of Object.entries(environmentOf(sources))) {
    if (name.startsWith("TF_VAR_"))
      inputs.environment.set(pastedName(name), secretIf(isSecret, textInput(name, value)));
  }
  for (const source of sources) {
    if (source.kind === "value") {
      const input = textInput(source.label ?? `var.${source.name}`, source.value, source.hcl);
      inputs.files.set(source.name, secretIf(!!source.isSecret, input));
    } else if (source.kind === "unknown") {
      const hop: Hop = { kind: "stack-variable", label: `var.${source.name}` };
      inputs.files.set(source.name, () => via(unknown(source.reason, undefined, [source.name]), hop));
    } else if (source.kind === "text") {
      addAttributes(inputs, source, parseVariableText(source.label, source.text).attributes);
    } else if (source.kind === "file") {
      if (!tree.read(source.path)) {
        throw new UserError(
          `The variable file ${source.path} is not in the repository. Correct its path.`,
          "not-found",
        );
      }
      addAttributes(inputs, source, assignmentsOf(parseTreeFile(tree, source.path)));
    }
  }
  return inputs;
}

function addAttributes({ files }: Inputs, source: VariableSource, attributes: Attribute[]): void {
  for (const node of attributes) {
    const label = `var.${node.name}`;
    const hop: Hop = node.file.outside ? { kind: "stack-variable", label } : { kind: "tfvars", label, node };
    files.set(
      node.name,
      secretIf(keepsSecret(source, node.name), (scope) => via(evaluate(node.value, scope), hop)),
    );
  }
}

export function textInput(label: string, value: string, isHcl = false): Input {
  return (scope, takesText) =>
    via(takesText && !isHcl ? text(value) : evaluate(parseExpressionText(label, value), scope), {
      kind: "stack-variable",
      label,
    });
}
