import type { Decimal } from "decimal.js";
import type { BinaryOperator } from "../../syntax/nodes";
import { asBool, asNumber, convert, typeOf, unify } from "./convert";
import { equals } from "./equality";
import { marked } from "./provenance";
import { bool, computedFrom, EvaluationError, number, spoiledBy, unknownIn, type Value } from "./value";

const ARITHMETIC: Partial<Record<BinaryOperator, (a: Decimal, b: Decimal) => Decimal>> = {
  "+": (a, b) => a.plus(b),
  "-": (a, b) => a.minus(b),
  "*": (a, b) => a.times(b),
  "/": (a, b) => a.div(b),
  "%": (a, b) => (b.isZero() ? a : a.mod(b)),
};

export function applyUnary(operator: "!" | "-", operand: Value): Value {
  if (operand.kind === "unknown") return spoiledBy([operand]);
  const from = computedFrom([operand]);
  return operator === "!" ? bool(!asBool(operand), from) : number(asNumber(operand).neg(), from);
}

export function applyBinary(operator: BinaryOperator, left: Value, right: Value): Value {
  const operands = [left, right];
  if (operator === "==" || operator === "!=") {
    const isNullCheck =
      operands.some(({ kind }) => kind === "null") && operands.every(({ kind }) => kind !== "unknown");
    if (isNullCheck) {
      const from = computedFrom(operands.map((operand) => bool(true, operand.from)));
      return bool((left.kind === right.kind) === (operator === "=="), from);
    }
    if (operands.some(unknownIn)) return spoiledBy(operands);
    return bool(equals(left, right) === (operator === "=="), computedFrom(operands));
  }
  if (operands.some(unknownIn)) return spoiledBy(operands);
  const [a, b, from] = [asNumber(left), asNumber(right), computedFrom(operands)];
  const arithmetic = ARITHMETIC[operator];
  if (arithmetic) return number(arithmetic(a, b), from);
  if (equals(number(a), number(b))) return bool(operator.endsWith("="), from);
  return bool(a.lt(b) === operator.startsWith("<"), from);
}

/** As since Terraform 1.12, one false operand decides `&&`, and one true `||`, even if the other fails. */
export function applyLogic(operator: "&&" | "||", sides: (Value | EvaluationError)[]): Value {
  const decider = operator === "||";
  const values = sides.filter((side): side is Value => !(side instanceof EvaluationError));
  const deciding = values
    .filter(({ kind }) => kind !== "unknown" && kind !== "null")
    .filter((side) => asBool(side) === decider);
  if (deciding.length > 0) return bool(decider, computedFrom(deciding));
  if (values.some(unknownIn)) return spoiledBy(values);
  for (const side of sides) {
    if (side instanceof EvaluationError) throw side;
    asBool(side);
  }
  return bool(!decider, computedFrom(values));
}

/** The result takes the type that both branches share, so `true ? 1 : "a"` is "1". */
export function chooseBranch(condition: Value, chosen: Value, other: Value | undefined): Value {
  const hasType = other && (other.kind !== "null" || other.type) && (other.kind !== "unknown" || other.type);
  const type = hasType && unify([typeOf(chosen), typeOf(other)]);
  const keeps = !type || chosen.kind === "unknown" || holdsResource(chosen);
  const value = marked(keeps ? chosen : convert(chosen, type), condition.from);
  return value.from.type === "literal" ? { ...value, from: { chosenBy: condition, ...value.from } } : value;
}

/** Conversion would lose what we do not know about a value from the state. */
function holdsResource(value: Value): boolean {
  if (!("contents" in value)) return false;
  return !!value.loose || ("items" in value ? value.items : [...value.entries.values()]).some(holdsResource);
}
