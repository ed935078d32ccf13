import { type Json, jsonAt } from "../../../base/json";
import type { SourceTree } from "../../../git/source-tree";
import { rangeOf, staticString, type Expression, type Node } from "../syntax/nodes";
import type { Declared, DeclaredBody, Range, Step, Trace, Trail, ValuePath } from "../types";
import { asWritten, encodedIn, nearestTrail } from "./nearest";
import { hopsOf, MAX_ORIGINS, originOf, suppliesOf, trailOf } from "./trace";
import { findAttribute } from "./values/access";
import { documentOf, elementOf, literalOf, type Hop } from "./values/provenance";
import { deepMarks, isMapping, isSequence, toJson, unknownIn, type Mapping, type Value } from "./values/value";

/** Answers questions about one evaluated block. */
export class EvaluatedBody implements DeclaredBody {
  private evaluated?: Mapping;

  constructor(
    private readonly evaluate: () => Mapping,
    /** The block, or what stands for it in the repository. */
    private readonly home: { node: Node; step: Omit<Step, "range">; caller?: Hop },
    private readonly tree: SourceTree,
    private readonly applied?: Json,
  ) {}

  get value(): Mapping {
    return (this.evaluated ??= this.evaluate());
  }

  get(path: ValuePath): Declared {
    const values = this.descend(path);
    const value = values.at(-1)!;
    const isPresent = values.length > path.length;
    const { sensitive } = isPresent ? deepMarks(value) : value.from;
    if (!isPresent || value.kind === "null") return { status: "unset", sensitive };
    const spoiled = unknownIn(value);
    if (spoiled) return { status: "unknown", reason: spoiled.reason, sensitive };
    return {
      status: "known",
      value: asApplied(toJson(value), jsonAt(this.applied, path), this.home.node.file.isJson),
      sensitive,
    };
  }

  keys(path: ValuePath): { keys: (string | number)[]; complete: boolean } {
    const value = this.descend(path)[path.length];
    if (value?.kind === "unknown") return { keys: [...(value.partial?.keys() ?? [])], complete: false };
    return {
      keys:
        value && isSequence(value)
          ? [...value.items.keys()]
          : value && isMapping(value)
            ? [...value.entries.keys()]
            : [],
      complete: true,
    };
  }

  trace(path: ValuePath): Trace {
    const values = this.descend(path);
    const value = values[path.length];
    const supplies = value ? suppliesOf(value, MAX_ORIGINS) : [];
    const isPinned = (range?: Range) => !!range && !!this.tree.pinnedTree?.(range.file);
    const origins = supplies
      .map(originOf)
      .map((origin) => (isPinned(origin.range) ? { ...origin, verbatim: false } : origin));
    const hops = supplies[0]?.hops ?? hopsOf(values.at(-1)!.from);
    const trail = trailOf(this.sourceStep(values, path), hops, origins[0]);
    return {
      source: trail[0]!.range!,
      origins,
      trail,
      policy: value && documentOf(value),
      nearest: (pick) => this.nearest(value && pick ? [...path, ...pick(asWritten(value))] : path),
    };
  }

  private nearest(path: ValuePath): Trail {
    const values = this.descend(path, encodedIn);
    return nearestTrail(this.sourceStep(values, path), values.at(-1)!, values.length > path.length, this.home.caller);
  }

  /** The values along a path, from the body to as far as it leads. */
  private descend(path: ValuePath, open = (value: Value) => value): Value[] {
    const values: Value[] = [this.value];
    for (const step of path) {
      let parent = open(values.at(-1)!);
      const item = isSequence(parent) && parent.items[Number(step)];
      // Some providers store a single nested block as a bare object.
      const [lone, second] = isSequence(parent) && !item && typeof step === "string" ? parent.items : [];
      if (lone && !second && isMapping(lone) && lone.isBody)
        parent = values[values.length - 1] = elementOf(parent, lone);
      // In JSON syntax a nested block is a bare object.
      const isLoneBlock = step === 0 && parent.kind === "object" && this.home.node.file.isJson;
      const hasKeys = isMapping(parent) || parent.kind === "unknown";
      const child = item
        ? elementOf(parent, item)
        : isLoneBlock
          ? parent
          : hasKeys && findAttribute(parent, String(step));
      if (!child) break;
      values.push(child);
    }
    return values;
  }

  private sourceStep(values: Value[], path: ValuePath): Step {
    const depth = values.findLastIndex((value) => isMapping(value) && value.isBody);
    const block = literalOf(values[depth]!.from);
    const { home } = this;
    if (block?.type !== "block" || block.file.outside) return { ...home.step, range: rangeOf(home.node) };
    const name = String(path[depth]);
    const attribute = block.attributes.get(name);
    if (attribute) {
      return {
        kind: "attribute",
        label: name,
        range: rangeOf(narrow(attribute, attribute.value, path.slice(depth + 1))),
      };
    }
    const nested = block.blocks.find((inner) => (inner.name === "dynamic" ? inner.labels[0] : inner.name) === name);
    if (nested) return { kind: "block", label: name, range: rangeOf(nested) };
    return depth === 0
      ? { ...home.step, range: rangeOf(block) }
      : { kind: "block", label: String(path[depth - 2]), range: rangeOf(block) };
  }
}

/** The line of `Team` in `tags = { Team = … }`, also inside a `merge`. */
function narrow(node: Node, expression: Expression, [step, ...rest]: ValuePath): Node {
  const objects = expression.type === "call" && expression.name === "merge" ? expression.args.slice(-1) : [expression];
  const items = objects.flatMap((object) => (object.type === "object" ? object.items : []));
  const item = items.findLast(({ key }) => step !== undefined && staticString(key) === step);
  return item ? narrow({ file: node.file, start: item.key.start, end: item.value.end }, item.value, rest) : node;
}

/** A heredoc's line ends depend on the checkout that was applied, and JSON syntax leaves out a block's list. */
function asApplied(declared: Json, applied: Json | undefined, isJson: boolean): Json {
  if (typeof declared === "string")
    return typeof applied === "string" && applied.replaceAll("\r\n", "\n") === declared ? applied : declared;
  if (!declared || typeof declared !== "object" || !applied || typeof applied !== "object") return declared;
  if (Array.isArray(declared) && declared.length === 1 && !Array.isArray(applied))
    return asApplied(declared[0]!, applied, isJson);
  if (Array.isArray(declared)) return declared.map((item, at) => asApplied(item, jsonAt(applied, [at]), isJson));
  if (isJson && Array.isArray(applied)) return asApplied([declared], applied, isJson);
  return Object.fromEntries(
    Object.entries(declared).map(([key, item]) => [key, asApplied(item, jsonAt(applied, [key]), isJson)]),
  );
}
