import type { Range } from "../types";
import { childrenOf, rangeOf, staticString, type Body, type Expression, type Node } from "./nodes";
import { parseFile, type ParsedFile } from "./parse";

/** A block, an attribute, or an item of an object or list, named so that other versions of the file can find it. */
export interface OutlineEntry extends Range {
  /** Its names and those above it, joined with `SEPARATOR`. */
  path: string;
  name: string;
  /** The block types, labels and keys that lead to it, with no indexes. */
  names: string[];
  isBlock: boolean;
  value?: Expression;
  /** The same for two entries that differ only in layout and comments. For a block, its type and labels. */
  meaning(): string;
}

export const SEPARATOR = "\0";

const outlines = new WeakMap<ParsedFile, OutlineEntry[]>();

/** Parents come before their children. */
export function outlineOf(path: string, text: string): OutlineEntry[] {
  const parsed = parseFile(path, text);
  let entries = outlines.get(parsed);
  if (!entries) outlines.set(parsed, (entries = build(parsed)));
  return entries;
}

function build(root: Body): OutlineEntry[] {
  const entries: OutlineEntry[] = [];
  type Parent = Pick<OutlineEntry, "path" | "names">;

  function add(parent: Parent, name: string, names: string[], node: Node, value?: Expression): Parent {
    const path = `${parent.path}${SEPARATOR}${name}`;
    const meaning = () => (value ? meaningOf(value) : name);
    const entry = { ...rangeOf(node), path, name, names: [...parent.names, ...names], isBlock: !value, value, meaning };
    entries.push(entry);
    if (value) visitExpression(entry, value);
    return entry;
  }

  function visitExpression(parent: Parent, expression: Expression): void {
    if (expression.type === "tuple") expression.items.forEach((item, index) => add(parent, `${index}`, [], item, item));
    else if (expression.type === "object") {
      for (const { key, value } of expression.items) {
        const name = staticString(key) ?? meaningOf(key);
        add(parent, name, [name], { file: key.file, start: key.start, end: value.end }, value);
      }
    } else {
      childrenOf(expression).forEach((child, index) =>
        visitExpression({ ...parent, path: `${parent.path}${SEPARATOR}(${index})` }, child),
      );
    }
  }

  function visitBody(parent: Parent, body: Body): void {
    for (const attribute of body.attributes.values()) {
      add(parent, attribute.name, [attribute.name], attribute, attribute.value);
    }
    const seen = new Map<string, number>();
    for (const block of body.blocks) {
      const names = [block.name, ...block.labels];
      const header = names.join(" ");
      const count = seen.get(header) ?? 0;
      seen.set(header, count + 1);
      // Which `locals` block holds a value does not matter.
      const name = count === 0 || header === "locals" ? header : `${header} ${count}`;
      visitBody(add(parent, name, names, block), block);
    }
  }

  visitBody({ path: "", names: [] }, root);
  return entries;
}

function meaningOf(expression: Expression): string {
  if (expression.type === "group") return meaningOf(expression.inner);
  if (expression.type === "literal") return JSON.stringify([typeof expression.value, expression.value]);
  const words = Object.values(expression).filter((part) => typeof part === "string" || part === true);
  return `${words.join()}(${childrenOf(expression).map(meaningOf).join()})`;
}
