import { printKey } from "../../../../terraform/address";
import type { Expression } from "../../syntax/nodes";
import { unquoted } from "../../syntax/parse";
import { asInteger, asText } from "../values/convert";
import { EvaluationError, nothing } from "../values/value";
import { evaluate } from "./expression";
import type { Scope } from "./scope";

/** A name, or a key in brackets. */
export type ReferenceStep = string | { key: string | number };

/** Reads a reference without following it, as in `ignore_changes`, `provider` and `moved`. */
function readReference(written: Expression, scope: Scope): ReferenceStep[] {
  const read = (expression: Expression): ReferenceStep[] => {
    if (expression.type === "variable") return [expression.name];
    if (expression.type === "group") return read(expression.inner);
    if (expression.type === "attribute") return [...read(expression.target), expression.name];
    if (expression.type !== "index") throw new EvaluationError("a reference is required");
    const key = evaluate(expression.key, scope);
    return [...read(expression.target), { key: key.kind === "number" ? asInteger(key) : asText(key) }];
  };
  return read(unquoted(written));
}

/** Undefined, with a diagnostic where the code is at fault, when it cannot be read. */
export function tryReference(expression: Expression | undefined, scope: Scope): ReferenceStep[] | undefined {
  let steps: ReferenceStep[] | undefined;
  if (expression) {
    scope.host.run.guard("A reference", expression, () => {
      steps = readReference(expression, scope);
      return nothing();
    });
  }
  return steps;
}

export function printReference(steps: ReferenceStep[]): string {
  return steps
    .map((step, at) => (typeof step === "string" ? (at > 0 ? `.${step}` : step) : printKey(step.key)))
    .join("");
}
