import { printKey } from "../../../terraform/address";
import { isIdentifier } from "../syntax/cursor";
import type { Pass } from "./pass";
import { isMapping, type Value } from "./values/value";

interface NamedText {
  expression: string;
  text: string;
}

const MAX_DEPTH = 3;

/** Leaves out secrets, and what a set holds, which no expression can pick. */
export function namedTextsOf({ modules }: Pass, address: string): NamedText[] {
  const instance = modules.find((module) => module.address === address);
  if (!instance) return [];
  const variables = instance.call ? [...instance.loaded.module.variables.keys()] : [];
  const children = modules.filter(({ call }) => call?.parent === instance);
  return [
    ...variables.flatMap((name) => textsIn(instance.variable(name), `var.${name}`)),
    ...children.flatMap((child) =>
      [...child.loaded.module.outputs.keys()].flatMap((name) =>
        textsIn(child.output(name), `${child.address.slice(instance.qualify("").length)}.${name}`),
      ),
    ),
  ];
}

function textsIn(value: Value, expression: string, depth = 0): NamedText[] {
  if (value.from.sensitive || depth > MAX_DEPTH) return [];
  if (value.kind === "string") return [{ expression, text: value.value }];
  if (value.kind === "list" || value.kind === "tuple")
    return value.items.flatMap((item, index) => textsIn(item, expression + printKey(index), depth + 1));
  if (!isMapping(value)) return [];
  return [...value.entries].flatMap(([key, item]) => {
    const step = value.kind === "object" && isIdentifier(key) ? `.${key}` : printKey(key);
    return textsIn(item, expression + step, depth + 1);
  });
}
