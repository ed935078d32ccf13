/** Follows a change to a local, a variable or a module's output. */
import type { Json } from "../../../../base/json";
import type { InstanceKey } from "../../../../terraform/address";
import { parseModuleAddress } from "../../../../terraform/address";
import type { Block, Expression } from "../../syntax/nodes";
import { emptyScope } from "../expressions/scope";
import { variableType } from "../expressions/type-constraint";
import type { ModuleInstance } from "../module-instance";
import { deepMarks, isMapping, nothing, toJson, Undecidable, unknownIn, type Type, type Value } from "../values/value";
import { atArgument } from "./body";
import { waysThrough } from "./expression";
import { throughLiterals } from "./literals";
import { granted, isWhole, keyFor, memberAt, placeIn, rewriteAt, under, valueOf, within } from "./place";
import type { Aim, Binding, Place, Step, Ways } from "./place";

/** `aim.path` starts with the steps after the name: `size` in `var.size`. */
export function throughName(root: string, place: Place, aim: Aim): Ways {
  const bound = place.names.get(root);
  if (bound) return bound(aim);
  const { owner } = place;
  const [name] = aim.path;
  if (typeof name !== "string" || place.isConstant) return [];
  if (root === "var") return throughVariable(name, place, within(aim));
  if (root === "module") return throughOutput(name, place, within(aim));
  const local = root === "local" && owner.loaded.module.locals.get(name);
  return local ? waysThrough(local.value, placeIn(owner, place), within(aim)) : [];
}

/** Inside one instance of a resource or a module call. */
export function placeOfInstance(block: Block, outer: Place, key: InstanceKey | undefined): Place {
  const expansion = outer.owner.expansion(block);
  const collection = block.attributes.get("for_each")?.value;
  const each: Binding = (aim) =>
    collection && aim.path[0] === "value" ? waysThrough(collection, outer, under([String(key)], within(aim))) : [];
  const scope = expansion.scopes.get(key) ?? expansion.supposing(key);
  return { ...outer, scope, key, names: new Map([["each", each]]) };
}

function throughOutput(name: string, place: Place, aim: Aim): Ways {
  const block = place.owner.loaded.module.calls.get(name);
  if (!block) return [];
  const steps = place.owner.expansion(block).mode === "single" ? [undefined, ...aim.path] : aim.path;
  const [key, output, ...path] = steps;
  const child = place.owner.child(name, typeof key === "object" ? key.index : key);
  const value = typeof output === "string" && child?.loaded.module.outputs.get(output)?.attributes.get("value")?.value;
  return child && value ? waysThrough(value, placeIn(child, place), { ...aim, path: path as Step[] }) : [];
}

function* throughVariable(name: string, place: Place, given: Aim): Ways {
  const { owner } = place;
  const block = owner.loaded.module.variables.get(name);
  if (!block) return;
  const constants: Place = { ...placeIn(owner, place), scope: emptyScope(owner.host), isConstant: true };
  const fallback = block.attributes.get("default")?.value;
  const held = fallback ? valueOf(fallback, constants) : nothing();
  const aim = keyed(given, typeOf(block, owner), owner.variable(name));
  if (owner.call) {
    const { parent, block: call } = owner.call;
    const caller = placeOfInstance(call, placeIn(parent, place), parseModuleAddress(owner.address).at(-1)?.key);
    return yield* atArgument(call, name, caller, aim, toJson(held));
  }
  const isText = !block.attributes.has("type") || /^(string|number|bool)$/.test(typeOf(block, owner)?.kind ?? "");
  const input = owner.world.inputOf(name)?.(constants.scope, isText);
  if (input) yield* throughLiterals(input, place, aim);
  if (owner.world.unit) yield* inUnit(name, constants, aim, input ?? held, !!input);
  else if (!input) yield* inVariableFile(name, constants, aim, toJson(held));
  if (!input && fallback) yield* waysThrough(fallback, { ...constants, defaultOf: `var.${name}` }, aim);
}

function typeOf(variable: Block, { host }: ModuleInstance): Type | undefined {
  try {
    return variableType(variable, emptyScope(host));
  } catch (error) {
    if (error instanceof Undecidable) return undefined;
    throw error;
  }
}

/** Only the variable's type says that a collection which is absent is a map. */
function keyed(aim: Aim, type: Type | undefined, value: Value | undefined): Aim {
  for (const step of aim.path) {
    type =
      type &&
      ("element" in type ? type.element : type.kind === "object" ? type.attributes.get(String(step)) : undefined);
    value = value && memberAt(value, step);
  }
  if (!aim.adds || type?.kind !== "map") return aim;
  const key = keyFor(aim, value && isMapping(value) ? value.entries.keys() : []);
  return { ...aim, path: [...aim.path, key], adds: undefined };
}

function inVariableFile(name: string, place: Place, aim: Aim, held: Json): Ways {
  const path = place.search.variableFile;
  if (!path || path.endsWith(".json")) return [];
  const file = { path, text: "", outside: false, isJson: false };
  return rewriteAt({ file, start: 0, end: 0 }, place, aim, { action: "set", name }, granted(aim, held));
}

/** The unit's own `inputs` outrank those that it includes. A collection that is set elsewhere is not copied. */
function inUnit(name: string, place: Place, aim: Aim, held: Value, isGiven: boolean): Ways {
  const { file, inputs } = place.owner.world.unit!.own;
  if ((isGiven && !isWhole(aim)) || unknownIn(held) || deepMarks(held).sensitive) return [];
  const value = granted(aim, toJson(held));
  if (!inputs)
    return rewriteAt({ file, start: 0, end: 0 }, place, aim, { action: "set", name: "inputs" }, { [name]: value });
  const last: Expression | undefined = inputs.type === "call" && inputs.name === "merge" ? inputs.args.at(-1) : inputs;
  if (last?.type === "object") return rewriteAt(last, place, aim, { action: "set", name }, value);
  const around = (entry: string, old: string): string => `merge(${old}, ${entry})`;
  return rewriteAt(inputs, place, aim, { action: "replace", around }, { [name]: value });
}
