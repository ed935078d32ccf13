import { blocksNamed, type Block, type Body } from "../../syntax/nodes";
import { unquoted } from "../../syntax/parse";
import { pairsOf } from "../values/access";
import { derived, literalAt, madeOver, marked, NOWHERE, shapedBy, via } from "../values/provenance";
import { EvaluationError, mapping, nothing, sequence, spoiledBy, type Mapping, type Value } from "../values/value";
import { evaluate } from "./expression";
import { bind, type Scope } from "./scope";

/** Evaluates a block into the shape that the state gives it: each type of nested block is a list of objects. */
export function evaluateBody(body: Body | Block, scope: Scope, skipped?: ReadonlySet<string>): Mapping {
  const { run } = scope.host;
  const entries = new Map<string, Value>();
  for (const [name, node] of body.attributes) {
    if (skipped?.has(name)) continue;
    entries.set(
      name,
      via(
        run.guard(name, node, () => evaluate(node.value, scope)),
        { kind: "attribute", label: name, node },
      ),
    );
  }
  const groups = new Map<string, Block[]>();
  for (const block of body.blocks) {
    const name = block.name === "dynamic" ? (block.labels[0] ?? "") : block.name;
    if (!skipped?.has(name)) groups.set(name, [...(groups.get(name) ?? []), block]);
  }
  for (const [name, blocks] of groups)
    entries.set(
      name,
      run.guard(name, blocks[0]!, () => evaluateBlocks(name, blocks, scope)),
    );
  return { ...mapping("object", entries, "type" in body ? literalAt(body) : NOWHERE), isBody: true };
}

function evaluateBlocks(name: string, blocks: Block[], scope: Scope): Value {
  const collections: Value[] = [];
  const items = blocks.flatMap((block) => {
    if (block.name !== "dynamic") return [evaluateBody(block, scope)];
    const node = block.attributes.get("for_each");
    const [content] = blocksNamed(block, "content");
    if (!node || !content) throw new EvaluationError("a dynamic block needs for_each and content");
    const iterator = block.attributes.get("iterator")?.value;
    const reference = iterator && unquoted(iterator);
    const label = reference?.type === "variable" ? reference.name : name;
    const collection = via(evaluate(node.value, scope), { kind: "each", label, node });
    collections.push(collection);
    if (collection.kind === "unknown") return [];
    return pairsOf(collection).map(([key, value]) => ({
      ...evaluateBody(content, bind(scope, label, eachOf(key, value))),
      madeFor: value.from,
    }));
  });
  if (collections.some(({ kind }) => kind === "unknown")) return spoiledBy([...collections, ...items]);
  const from = madeOver(derived([], shapedBy(collections)), collections);
  // The one kind of block that every provider stores as a bare object.
  if (name === "timeouts" && items[0]) return marked(items[0], from);
  return items.length > 0 ? sequence("list", items, from) : nothing(from);
}

export function eachOf(key: Value, value: Value): Value {
  return mapping("object", Object.entries({ key, value }));
}
