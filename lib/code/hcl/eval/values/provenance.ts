import type { StepKind } from "../../../../report/types";
import type { Block, Expression, Node } from "../../syntax/nodes";
import type { DeclaredPolicy } from "../../types";
import type { Value } from "./value";

/** These follow a value through every operation, and from a condition to what it chooses. */
export interface Marks {
  sensitive: boolean;
  /** The root variables whose defaults it rests on. */
  defaults?: ReadonlySet<string>;
}

export interface Hop {
  kind: StepKind;
  label: string;
  node?: Node;
  /** On the default of a local module's variable: the call that leaves it out. */
  leftOutBy?: Hop;
}

/** How a value came about. Building it costs one small object an operation; `trace.ts` reads it on demand. */
export type Provenance = Marks &
  (
    | { type: "nowhere" }
    /** `chosenBy` is the condition of which it is a branch. */
    | { type: "literal"; node: Expression | Block; chosenBy?: Value }
    | { type: "hop"; hop: Hop; inner: Provenance }
    /** Taken out of a collection: the hops to the collection come before its own. */
    | { type: "element"; parent: Provenance; inner: Provenance }
    /** A key of a map, or an attribute that an object leaves out. */
    | { type: "key" | "omitted"; parent: Provenance; key: string }
    /** `document` is set on the text of an `aws_iam_policy_document`, and `over` on a collection made from others. */
    | { type: "derived"; inputs: Value[]; merged?: boolean; document?: DeclaredPolicy; over?: Value[] }
  );

export const NO_MARKS: Marks = { sensitive: false };
export const NOWHERE: Provenance = { type: "nowhere", sensitive: false };

export function joinMarks(a: Marks, b: Marks): Marks {
  if (!b.sensitive && !b.defaults) return a;
  if (!a.sensitive && !a.defaults) return b;
  const both = a.defaults && b.defaults && a.defaults !== b.defaults && new Set([...a.defaults, ...b.defaults]);
  return { sensitive: a.sensitive || b.sensitive, defaults: both || (a.defaults ?? b.defaults) };
}

export function literalAt(node: Expression | Block): Provenance {
  return { type: "literal", node, sensitive: false };
}

export function derived(inputs: Value[], { sensitive, defaults }: Marks, merged?: boolean): Provenance {
  return { type: "derived", inputs, merged, sensitive, defaults };
}

/** Of a collection whose shape depends on the shapes of these, and not on their elements. */
export function shapedBy(inputs: Value[], merged?: boolean): Provenance {
  return derived(
    inputs,
    inputs.reduce((marks: Marks, input) => joinMarks(marks, input.from), NO_MARKS),
    merged,
  );
}

/** Notes the collections whose items made this one's, which is where another item would be written. */
export function madeOver(from: Provenance, over: Value[]): Provenance {
  return from.type === "derived" ? { ...from, over } : from;
}

export function keyOf(parent: Value, key: string, type: "key" | "omitted" = "key"): Provenance {
  return { type, parent: parent.from, key, sensitive: parent.from.sensitive, defaults: parent.from.defaults };
}

export function via<T extends Value>(value: T, hop: Hop): T {
  const inner = value.from;
  return { ...value, from: { type: "hop", hop, inner, sensitive: inner.sensitive, defaults: inner.defaults } };
}

export function elementOf(parent: Value, child: Value): Value {
  if (parent.from === NOWHERE) return child;
  const { sensitive, defaults } = joinMarks(parent.from, child.from);
  return { ...child, from: { type: "element", parent: parent.from, inner: child.from, sensitive, defaults } };
}

/** An `optional()` default remembers the attribute that was left out, which is where to set another value. */
export function inPlaceOf(omitted: Provenance, fallback: Value): Value {
  const { sensitive, defaults } = fallback.from;
  return { ...fallback, from: { type: "element", parent: omitted, inner: fallback.from, sensitive, defaults } };
}

/** A literal that `try` or `lookup` falls back on is a default too. */
export function fallenBack(omitted: Provenance | undefined, fallback: Value): Value {
  return omitted && fallback.from.type === "literal" ? inPlaceOf(omitted, fallback) : fallback;
}

/** The attribute whose `optional()` default a value is. */
export function omissionOf(from: Provenance): Provenance | undefined {
  for (; from.type === "hop" || from.type === "element"; from = from.inner) {
    if (from.type === "element" && from.parent.type === "omitted") return from.parent;
  }
  return undefined;
}

export function marked<T extends Value>(value: T, marks: Marks): T {
  const joined = joinMarks(value.from, marks);
  if (joined === value.from) return value;
  return { ...value, from: { ...value.from, sensitive: joined.sensitive, defaults: joined.defaults } };
}

/** What is left after following every hop. */
export function sourceOf(from: Provenance): Provenance {
  while (from.type === "hop" || from.type === "element") from = from.inner;
  return from;
}

/** The literal that a value is, unchanged. */
export function literalOf(from: Provenance): Expression | Block | undefined {
  const source = sourceOf(from);
  return source.type === "literal" ? source.node : undefined;
}

/** The policy document whose text a value is, also after `join("", documents)`, which picks the only one. */
export function documentOf(value: Value): DeclaredPolicy | undefined {
  const source = sourceOf(value.from);
  if (value.kind !== "string" || source.type !== "derived") return undefined;
  if (source.document) return source.document;
  const same = source.inputs
    .flatMap((input) => ("items" in input ? input.items : [input]))
    .find((input) => input.kind === "string" && input.value === value.value);
  return same && documentOf(same);
}

/** Of text that can be pointed at but not rewritten, such as a value in a YAML file. */
export function pieceAt({ file, start, end }: Node): Provenance {
  return literalAt({ type: "literal", value: "", piece: true, file, start, end });
}
