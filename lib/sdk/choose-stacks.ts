import { isDeepStrictEqual } from "node:util";
import { declarationOf } from "./declaration";
import { buildersOf } from "./diff";
import { Stack } from "./stack";

export interface NamedStack {
  name: string;
  stack: Stack;
}

/** A file's own instances are kept, as only it knows their arguments. A class that others extend is taken for a base. */
export function chooseStacks(seen: unknown[]): NamedStack[] {
  const made = seen.filter((it) => it instanceof Stack);
  const classes = seen.filter((it): it is new () => Stack => typeof it === "function" && it.prototype instanceof Stack);
  const unused = classes.filter(
    (base) => !made.some((it) => it instanceof base) && !classes.some((other) => other.prototype instanceof base),
  );
  const all = [...unused.map((declaration) => new declaration()), ...made];
  const contents = all.map(contentOf);
  const stacks = all.filter((_, index) => contents.findIndex((it) => isDeepStrictEqual(it, contents[index])) === index);
  return stacks.map((stack) => {
    const { name } = stack.constructor;
    const namesakes = stacks.filter((it) => it.constructor.name === name);
    return { name: namesakes.length > 1 ? `${name}[${namesakes.indexOf(stack)}]` : name, stack };
  });
}

function contentOf(stack: Stack): unknown {
  const resources = buildersOf(stack).map(([prop, builder]) => {
    const { fields, builtIn, adoptedId } = declarationOf(builder)!;
    return [prop, builder.name, builtIn?.region, adoptedId, [...fields].map(([field, { value }]) => [field, value])];
  });
  return [stack.constructor, resources];
}
