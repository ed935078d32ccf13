import { isConstant, rangeOf, staticString, type Expression, type Block, type Node } from "../syntax/nodes";
import type { Origin, Step } from "../types";
import { literalOf, sourceOf, type Hop, type Provenance } from "./values/provenance";
import { isMapping, isSequence, type Value } from "./values/value";

export const MAX_ORIGINS = 50;

export interface Supply {
  hops: Hop[];
  /** Absent for a variable given outside the repository. */
  node?: Node;
  verbatim: boolean;
}

export function hopsOf(from: Provenance): Hop[] {
  const hops: Hop[] = [];
  for (; from.type === "hop" || from.type === "element"; from = from.inner) {
    if (from.type === "hop") hops.push(from.hop);
    else hops.push(...hopsOf(from.parent));
  }
  return from.type === "key" || from.type === "omitted" ? [...hops, ...hopsOf(from.parent)] : hops;
}

/** Every literal that goes into a value, in the order written, each with the hops that lead to it. */
export function suppliesOf(value: Value, limit = Infinity): Supply[] {
  const supplies: Supply[] = [];
  const seen = new Set<unknown>();
  const isNew = (thing: unknown) => seen.size < seen.add(thing).size;

  function visit(current: Value, before: Hop[], verbatim: boolean): void {
    if (supplies.length >= limit) return;
    const hops = [...before, ...hopsOf(current.from)];
    const source = sourceOf(current.from);
    const node =
      source.type === "literal" ? source.node : source.type === "key" ? keyNode(source.parent, source.key) : undefined;
    const isWhole = !!node && node.type !== "block" && isConstant(node) && literalOf(current.from) === node;
    const members = isSequence(current) ? current.items : isMapping(current) ? [...current.entries.values()] : [];

    const call = hops.findLast((hop) => hop.kind === "module-call" && !hop.node?.file.outside);
    if (call) {
      if (isNew(call.node))
        supplies.push({
          hops: hops.slice(0, hops.lastIndexOf(call) + 1),
          node: call.node,
          verbatim: false,
        });
      return;
    }
    if (!isWhole && members.length > 0) {
      if (isNew("contents" in current && current.contents)) for (const member of members) visit(member, hops, false);
    }
    if (source.type === "derived") {
      const isCovered = source.merged && members.length > 0;
      if (!isCovered && isNew(source.inputs)) for (const input of source.inputs) visit(input, hops, false);
    } else if (node && !node.file.outside) {
      const isLeaf = isWhole || (members.length === 0 && node.type !== "block");
      if (isLeaf && isNew(node)) supplies.push({ hops, node, verbatim: verbatim && isWhole });
    } else if (isWhole || members.length === 0) {
      const last = hops.findLast((hop) => !hop.node?.file.outside);
      if (last?.kind === "stack-variable" && isNew(last.label)) supplies.push({ hops, verbatim: false });
    }
  }
  visit(value, [], true);
  return supplies;
}

function keyNode(parent: Provenance, name: string): Expression | undefined {
  const object = literalOf(parent);
  return object?.type === "object" ? object.items.find(({ key }) => staticString(key) === name)?.key : undefined;
}

/** From the attribute, through the hops, to the origin. */
export function trailOf(first: Step, hops: Hop[], origin?: Origin): Step[] {
  const trail = [first, ...stepsOf(hops).filter(({ kind }) => kind !== "attribute")];
  if (origin?.range) {
    const { kind, label, range } = origin;
    const last = trail.at(-1)!;
    if (trail.length > 1 && last.kind === kind && last.label === label) last.range = range;
    else if (last.range?.file !== range.file || last.range.line !== range.line) trail.push({ kind, label, range });
  }
  // In a remote module, the nearest line of ours is the argument that feeds the attribute, or else the call.
  if (
    first.kind === "module-call" &&
    ["module-input", "module-call", "terragrunt-input"].includes(trail[1]?.kind ?? "")
  )
    trail.shift();
  return trail;
}

function stepsOf(hops: Hop[]): Step[] {
  return hops
    .filter(
      (hop, at) =>
        !hop.node?.file.outside &&
        hops.findIndex((other) => other.node === hop.node && other.label === hop.label) === at,
    )
    .map(({ kind, label, node }) => ({ kind, label, ...(node && { range: rangeOf(node) }) }));
}

export function originOf({ hops, node, verbatim }: Supply): Origin {
  const inHop = ({ node: around }: Hop) =>
    !around || (around.file.path === node?.file.path && around.start <= node.start && node.end <= around.end);
  const last = hops.findLast((hop) => !hop.node?.file.outside && inHop(hop));
  // A literal under no hop is in a template file, or is a default in a variable's type.
  const stray = /\.(tf|tofu)(\.json)?$/.test(node?.file.path ?? "")
    ? ({ kind: "variable-default", label: "optional()" } as const)
    : undefined;
  const { kind, label } = last ?? stray ?? { kind: "file", label: node?.file.path ?? "" };
  return { kind, label, ...(node && { range: rangeOf(node) }), verbatim };
}

/** The block or object literal in which a new key of this value could be written. */
export function homeOf(value: Value): Expression | Block | undefined {
  const source = sourceOf(value.from);
  if (source.type === "derived" && source.merged) return source.inputs.map(homeOf).findLast(Boolean);
  const node = literalOf(value.from);
  return node && !node.file.outside && (node.type === "object" || node.type === "block") ? node : undefined;
}
