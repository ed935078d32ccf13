import type { Json } from "../../../base/json";
import { HCL_ESCAPES } from "../../../terraform/address";
import { isIdentifier } from "../syntax/cursor";

const LINE_WIDTH = 80;

/** An expression that is no literal, such as a reference. */
export class Computed {
  constructor(readonly print: (indent: string) => string) {}
}

/** Written as nested blocks where a block holds it, and as a list of objects anywhere else. */
export class Blocks {
  constructor(readonly bodies: Arguments[]) {}
}

export type Printable = Json | Computed | Blocks | Printable[] | Arguments;
export type Arguments = { [name: string]: Printable };

export function reference(expression: string): Computed {
  return new Computed(() => expression);
}

/** A text that starts with the value of `expression`. */
export function prefixed(expression: string, rest: string): Computed {
  return new Computed(() => `"\${${expression}}${printString(rest).slice(1)}`);
}

export function encoded(document: Printable): Computed {
  return new Computed((indent) => `jsonencode(${printValue(document, indent)})`);
}

/** HCL for a value, laid out as `terraform fmt` would. `indent` is that of the line it starts on. */
export function printValue(value: Printable, indent = ""): string {
  if (value instanceof Computed) return value.print(indent);
  if (value instanceof Blocks) return printValue(value.bodies, indent);
  if (typeof value === "string") return printString(value);
  if (value === null || typeof value !== "object") return String(value);
  const inner = `${indent}  `;
  if (Array.isArray(value)) {
    const items = value.map((item) => printValue(item, inner));
    const oneLine = `[${items.join(", ")}]`;
    if (oneLine.length <= LINE_WIDTH && !oneLine.includes("\n")) return oneLine;
    return `[\n${items.map((item) => `${inner}${item},\n`).join("")}${indent}]`;
  }
  const entries = Object.entries(value).map(([key, item]): [string, Printable] => [printName(key), item]);
  return entries.length === 0 ? "{}" : `{\n${printAssignments(entries, inner)}${indent}}`;
}

/** `blockNames` are the attributes, at any depth, whose lists of objects are written as nested blocks. */
export function printBlock(
  type: string,
  labels: string[],
  attributes: Arguments,
  blockNames: Iterable<string> = [],
  indent = "",
): string {
  const names = new Set(blockNames);
  const inner = `${indent}  `;
  const entries = Object.entries(attributes);
  const isBlock = ([name, value]: [string, Printable]): boolean => value instanceof Blocks || names.has(name);
  const blocks = entries.filter(isBlock).flatMap(([name, items]) => {
    const bodies = items instanceof Blocks ? items.bodies : ([items ?? []].flat() as Arguments[]);
    return bodies.map((body) => printBlock(name, [], body, names, inner));
  });
  const assignments = entries.filter((entry) => !isBlock(entry));
  const sections = [printAssignments(assignments, inner), ...blocks].filter(Boolean);
  return `${indent}${[type, ...labels.map(printString)].join(" ")} {\n${sections.join("\n")}${indent}}\n`;
}

/** An object's key. */
export function printName(name: string): string {
  return isIdentifier(name) && !["for", "true", "false", "null"].includes(name) ? name : printString(name);
}

function printString(text: string): string {
  const code = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const escaped = text.replace(/[$%]{2,}\{|["\\\p{Cc}\uFFFD]|[$%](?=\{)/gu, (found) =>
    // In a run of signs before a brace, doubling the last one is ambiguous.
    found.length > 1 ? `${[...found.slice(0, -1)].map(code).join("")}{` : (HCL_ESCAPES[found] ?? code(found)),
  );
  return `"${escaped}"`;
}

/** The `=` signs of consecutive one-line values align. */
function printAssignments(entries: [string, Printable][], indent: string): string {
  const groups: [string, string][][] = [[]];
  for (const [name, value] of entries) {
    const printed = printValue(value, indent);
    if (printed.includes("\n")) groups.push([[name, printed]], []);
    else groups.at(-1)!.push([name, printed]);
  }
  const print = (group: [string, string][]) => {
    const width = Math.max(...group.map(([name]) => name.length));
    return group.map(([name, printed]) => `${indent}${name.padEnd(width)} = ${printed}\n`).join("");
  };
  return groups.map(print).join("");
}
