/** Finds the root variables whose defaults the state contradicts, since a pipeline may set them where we cannot see. */
import { isBlank, type Json, jsonAt } from "../../../../base/json";
import { parseNumber } from "../../syntax/number";
import type { ValuePath } from "../../types";
import { changedArgument, isSameJson } from "../data-sources/changed-argument";
import { POLICY_DOCUMENT } from "../data-sources/policy-document";
import type { ModuleInstance } from "../module-instance";
import type { Pass } from "../pass";
import type { Resource } from "../resource";
import { findAttribute } from "../values/access";
import { elementOf, type Marks } from "../values/provenance";
import { deepMarks, isMapping, isSequence, type Value } from "../values/value";

export function contradictedDefaults(pass: Pass, imported: Set<string>): Set<string> {
  const found = new Set<string>();
  const doubt = (marks: Marks | undefined) => marks?.defaults?.forEach((name) => found.add(name));
  const populated = new Set<ModuleInstance>();

  for (const { address, attributes } of pass.state) {
    const lookup = pass.find(address);
    doubt(lookup.marks);
    const source = /(^|\.)data\./.test(address) ? pass.dataSource(address) : undefined;
    // A policy document marks its text with the defaults that the state does not bear out.
    const changed = source && source.type !== POLICY_DOCUMENT && changedArgument(source.value, attributes);
    if (changed) doubt(deepMarks(changed.part));
    const resource = "resource" in lookup ? (lookup.resource as Resource | undefined) : undefined;
    if (!resource) continue;
    for (let owner: ModuleInstance | undefined = resource.owner; owner; owner = owner.call?.parent)
      populated.add(owner);
    differences(resource.value, attributes, [], (path) => resource.ignores(path)).forEach(doubt);
    providerDifferences(resource, attributes).forEach(doubt);
  }

  for (const { address, owner, code } of pass.resources.values()) {
    if (owner.world.stateOf(address) || imported.has(address)) continue;
    doubt(owner.expansion(code).from);
    for (let module = owner; module.call && !populated.has(module); module = module.call.parent) {
      doubt(module.call.parent.expansion(module.call.block).from);
    }
  }
  return found;
}

function providerDifferences(resource: Resource, attributes: Json): Marks[] {
  const settings = resource.provider?.value;
  if (!settings || !deepMarks(settings).defaults) return [];
  const found: Marks[] = [];
  const region = settings.entries.get("region");
  const actual = jsonAt(attributes, ["region"]) ?? String(jsonAt(attributes, ["arn"])).split(":")[3];
  if (region && actual && !resource.value.entries.has("region")) found.push(...differences(region, actual));

  const blocks = settings.entries.get("default_tags");
  const block = blocks && isSequence(blocks) && blocks.items[0] ? elementOf(blocks, blocks.items[0]) : blocks;
  const tags = block && isMapping(block) ? findAttribute(block, "tags") : block;
  const all = jsonAt(attributes, ["tags_all"]);
  if (!tags || !all) return found;
  const own = new Set(resource.keys(["tags"]).keys);
  return [
    ...found,
    ...differences(tags, all, [], ([key]) => key !== undefined && (own.has(key) || resource.ignores(["tags", key]))),
  ];
}

/** The marks of each part of a declared value that the state does not bear out. When in doubt, it differs. */
function differences(
  value: Value,
  actual: Json | undefined,
  path: ValuePath = [],
  ignores?: (path: ValuePath) => boolean,
): Marks[] {
  if (actual === undefined || !deepMarks(value).defaults || ignores?.(path)) return [];
  const inside = (step: string | number, child: Value, other: Json | undefined) =>
    differences(elementOf(value, child), other, [...path, step], ignores);

  if (value.kind === "unknown")
    return [...(value.partial ?? [])].flatMap(([key, entry]) => inside(key, entry, jsonAt(actual, [key]) ?? null));
  if (isMapping(value)) {
    const object = (Array.isArray(actual) ? actual[0] : actual) ?? {};
    if (typeof object !== "object") return [deepMarks(value)];
    const isExtra = ([key, entry]: [string, Json]) =>
      !value.entries.has(key) && !isBlank(entry) && !ignores?.([...path, key]);
    const absent = value.isBody ? undefined : null;
    return [
      ...(!value.isBody && Object.entries(object).some(isExtra) ? [value.from] : []),
      ...[...value.entries].flatMap(([key, entry]) =>
        inside(key, entry, Object.hasOwn(object, key) ? jsonAt(object, [key]) : absent),
      ),
    ];
  }
  if (isSequence(value)) {
    const others = Array.isArray(actual) ? actual : actual === null ? [] : [actual];
    const { items } = value;
    if (items.length === 1 && others.length === 1) return inside(0, items[0]!, others[0]);
    // The state may hold a set, in any order.
    const matches = (item: Value, at: number) =>
      [others[at] ?? null, ...others].some((other) => inside(at, item, other).length === 0);
    const unmatched = items.filter((item, at) => !matches(item, at)).map((item) => deepMarks(elementOf(value, item)));
    return items.length === others.length ? unmatched : [deepMarks(value)];
  }
  return agrees(value, actual) ? [] : [value.from];
}

function agrees(value: Value, actual: Json): boolean {
  if (value.kind === "number") return !!parseNumber(String(actual))?.eq(value.value);
  if (!("value" in value) || value.value === "") return isBlank(actual);
  return String(value.value) === String(actual) || isSameJson(String(value.value), String(actual));
}
