/**
 * What a branch's code is given. A secret is unknown to it, and not merely marked: a mark can be dropped, and what was
 * never there cannot be encoded, hashed, guessed at or put into an error.
 */
import { isObject, type Json } from "../base/json";
import { environmentOf, keepsSecret } from "../code/hcl/eval/variables/inputs";
import { parseVariableText, pastedName } from "../code/hcl/eval/variables/variable-text";
import type { Evaluation, StateObject, ValuePath, VariableSource } from "../code/hcl/types";
import { looksSecret } from "../secrets/mask";
import { isSecretAttribute } from "../secrets/secret-names";
import type { State } from "../terraform/state";

export interface Trusted {
  variables: VariableSource[];
  /** The root variables that the base declares. */
  declared: string[];
  /** The environment variables that the base reads. */
  environment: Set<string>;
  evaluation: Pick<Evaluation, "secretInputs" | "doubted">;
  /** The state's. */
  secrets: string[];
}

export interface BranchInputs {
  variables: VariableSource[];
  doubted: Set<string>;
}

/** Of the inputs from outside the repository, only those that the base uses in the open, and harmless `--var` flags. */
export function inputsForBranch({ variables, declared, environment, evaluation, secrets }: Trusted): BranchInputs {
  const secretInputs = evaluation.secretInputs();
  const withheld = new Set<string>();
  const doubted = new Set(evaluation.doubted);

  function allows(name: string, value: string, isSecret = false, isMeant = declared.includes(name)): boolean {
    const isOpen = !isSecret && !secretInputs.has(`var.${name}`) && !isSecretValue("", [name], value, secrets);
    if (!isMeant || !isOpen) withheld.add(name);
    return isMeant && isOpen;
  }

  function environmentIn(source: VariableSource): VariableSource {
    const entries = Object.entries(environmentOf([source])).filter(([key, { value, isSecret }]) => {
      const isHidden = isSecret || secretInputs.has(key);
      if (key !== pastedName(key)) return allows(pastedName(key), value, isHidden);
      const isGiven = environment.has(key) && !isHidden && !isSecretValue("", [key], value, secrets);
      // Or `get_env` would take its default for the value.
      if (!isGiven) doubted.add(key);
      return isGiven;
    });
    return { kind: "environment", env: Object.fromEntries(entries.map(([key, { value }]) => [key, value])) };
  }

  const given = variables.flatMap((source): VariableSource[] => {
    const { isAmbient } = source;
    if (source.kind === "environment") return [environmentIn(source)];
    if (source.kind === "value") {
      const { name, value, isSecret, label } = source;
      const isFlag = !isAmbient && label === undefined;
      return allows(name, value, isSecret || secretInputs.has(label ?? ""), isFlag || undefined) ? [source] : [];
    }
    if (source.kind !== "text") return [source];
    const assignments = parseVariableText(source.label, source.text).attributes.flatMap(
      ({ name, file, value: { start, end } }): VariableSource[] => {
        const value = file.text.slice(start, end);
        const text = file.isJson ? `{${JSON.stringify(name)}: ${value}}` : `${name} = ${value}\n`;
        const isGiven = allows(name, value, keepsSecret(source, name));
        return isGiven ? [{ kind: "text", label: source.label, text, isAmbient }] : [];
      },
    );
    return [environmentIn(source), ...assignments];
  });
  const unknowns = [...withheld].map((name): VariableSource => ({
    kind: "unknown",
    name,
    reason: `var.${name} is withheld from a branch's code`,
  }));
  return { variables: [...given, ...unknowns], doubted };
}

export function stateForBranch(state: State, secrets: string[]): StateObject[] {
  return [...state.instances.values()].map(({ address, type, attributes, sensitivePaths }) => ({
    address,
    attributes,
    withheld: Object.keys(attributes).filter(
      (name) =>
        sensitivePaths.some(([first = name]) => first === name) ||
        isSecretValue(type, [name], attributes[name]!, secrets),
    ),
  }));
}

type Outputs = Record<string, { value: Json; sensitive?: boolean }>;

export function outputsForBranch(outputs: Outputs, secrets: string[]): Outputs {
  const open = Object.entries(outputs).filter(
    ([name, { value, sensitive }]) => !sensitive && !isSecretValue("", [name], value, secrets),
  );
  return Object.fromEntries(open);
}

function isSecretValue(type: string, path: ValuePath, value: Json, secrets: string[]): boolean {
  if (Array.isArray(value)) return value.some((item) => isSecretValue(type, path, item, secrets));
  if (isObject(value))
    return Object.entries(value).some(([key, item]) => isSecretValue(type, [...path, key], item, secrets));
  if (typeof value === "number") return isSecretAttribute(type, path);
  if (typeof value !== "string" || value === "") return false;
  return looksSecret(
    type,
    { field: path.join("."), declared: value, state: null, live: null, cause: "cloud" },
    secrets,
  );
}
