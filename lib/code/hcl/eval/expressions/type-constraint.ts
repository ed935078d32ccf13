import { staticString, type Block, type Expression } from "../../syntax/nodes";
import { unquoted } from "../../syntax/parse";
import { ANY, convert } from "../values/convert";
import { Undecidable, type Type, type Value } from "../values/value";
import { evaluate } from "./expression";
import type { Scope } from "./scope";

export function variableType(variable: Block, scope: Scope): Type {
  const expression = variable.attributes.get("type")?.value;
  return expression ? readType(unquoted(expression), scope) : ANY;
}

function readType(expression: Expression, scope: Scope): Type {
  if (expression.type === "group") return readType(expression.inner, scope);
  const name = expression.type === "variable" || expression.type === "call" ? expression.name : "";
  const [argument] = expression.type === "call" ? expression.args : [];
  if (name === "any" || name === "string" || name === "number" || name === "bool") return { kind: name };
  if (name === "list" || name === "set" || name === "map")
    return { kind: name, element: argument ? readType(argument, scope) : ANY };
  if (name === "tuple" && argument?.type === "tuple")
    return { kind: name, items: argument.items.map((item) => readType(item, scope)) };
  if (name !== "object" || argument?.type !== "object") throw new Undecidable("its type is not one that Suture knows");

  const attributes = new Map<string, Type>();
  const optional = new Map<string, Value | undefined>();
  for (const { key, value } of argument.items) {
    const attribute = staticString(key) ?? "";
    const isOptional = value.type === "call" && value.name === "optional";
    const [inner = value, fallback] = isOptional ? value.args : [];
    const type = readType(inner, scope);
    attributes.set(attribute, type);
    if (isOptional) optional.set(attribute, fallback && convert(evaluate(fallback, scope), type));
  }
  return { kind: "object", attributes, optional };
}
