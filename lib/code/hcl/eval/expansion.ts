import type { InstanceKey } from "../../../terraform/address";
import { blocksNamed, type Block } from "../syntax/nodes";
import { eachOf } from "./expressions/body";
import { evaluate } from "./expressions/expression";
import { bind, type Scope } from "./expressions/scope";
import { pairsOf } from "./values/access";
import { asBool, asInteger, asText } from "./values/convert";
import { derived, NOWHERE, via, type Provenance } from "./values/provenance";
import {
  EvaluationError,
  isMapping,
  mapping,
  nothing,
  number,
  sequence,
  spoiledBy,
  type Unknown,
  type Value,
} from "./values/value";

/** The instances of a resource block or module call. */
export interface Expansion {
  mode: "single" | "count" | "for_each";
  /** The scope of each instance's body. Empty when `unknown` is set. */
  scopes: Map<InstanceKey | undefined, Scope>;
  unknown?: Unknown;
  /** The marks of what decides the keys. */
  from: Provenance;
  /** The scope of an instance that may exist although we cannot tell. */
  supposing(key: InstanceKey | undefined): Scope;
}

/** An `import` block also goes through lists. */
export function expand(block: Block, scope: Scope, takesLists = false): Expansion {
  const { attributes } = block;
  // OpenTofu's `enabled` keeps or drops an instance that has no key.
  const node =
    attributes.get("count") ??
    attributes.get("for_each") ??
    blocksNamed(block, "lifecycle")[0]?.attributes.get("enabled");
  const mode = node?.name === "count" || node?.name === "for_each" ? node.name : "single";
  const scopes: Expansion["scopes"] = new Map();
  if (!node) return { mode, scopes: scopes.set(undefined, scope), from: NOWHERE, supposing: () => scope };

  const { run } = scope.host;
  const counted = (index: Value) => bind(scope, "count", mapping("object", [["index", index]]));
  const value = run.guard(node.name, node, () => {
    const result = evaluate(node.value, scope);
    if (result.kind === "unknown") return result;
    if (mode === "single") {
      if (asBool(result)) scopes.set(undefined, scope);
      return result;
    }
    if (mode === "count") {
      run.addInstances(asInteger(result));
      for (let index = 0; index < asInteger(result); index++) scopes.set(index, counted(number(index)));
      return result;
    }
    const isKeyed = isMapping(result) || (takesLists && result.kind !== "set");
    if (!isKeyed && result.kind !== "set" && !("loose" in result && result.loose)) {
      throw new EvaluationError("a map or a set of strings is required");
    }
    const pairs = pairsOf(via(result, { kind: "each", label: "each", node }));
    run.addInstances(pairs.length);
    for (const [key, item] of pairs) {
      // Editing a set's element would rename the instance, so it is no verbatim origin.
      const name = isKeyed ? key : { ...item, from: derived([item], item.from) };
      scopes.set(takesLists ? scopes.size : asText(name), bind(scope, "each", eachOf(name, isKeyed ? item : name)));
    }
    return result;
  });
  const unknown = value.kind === "unknown" ? { ...spoiledBy([value]), from: value.from } : undefined;
  if (unknown) scopes.clear();
  const supposing = (key: InstanceKey | undefined) => {
    const blank = unknown ?? nothing();
    if (mode === "count") return counted(typeof key === "number" ? number(key) : blank);
    const name: Value = typeof key === "string" ? { kind: "string", value: key, from: NOWHERE } : blank;
    return mode === "single" ? scope : bind(scope, "each", eachOf(name, blank));
  };
  return { mode, scopes, unknown, from: derived([], value.from), supposing };
}

/** What a reference to the whole block gives: one object, a tuple or an object of them. */
export function gatherInstances(
  { mode, scopes, unknown, from }: Expansion,
  valueOf: (key?: InstanceKey) => Value,
): Value {
  if (unknown) return unknown;
  const keys = [...scopes.keys()];
  if (mode === "count") return sequence("tuple", keys.map(valueOf), from);
  if (mode === "for_each")
    return mapping(
      "object",
      keys.map((key) => [String(key), valueOf(key)]),
      from,
    );
  return keys.length > 0 ? valueOf() : nothing(from);
}
