/** What the code asks of a field, in the form that the field is compared in. */
import { isObject, type Json } from "../base/json";
import type { Declared, DeclaredBody, DeclaredResource, ValuePath } from "../code/hcl/types";
import { strings, text, type Attributes } from "./attributes";
import type { Field } from "./field";
import { attributesOf, fieldValue } from "./field-values";

/** A declared value, and where to trace it from. */
export type DeclaredField = Declared & { body: DeclaredBody; path: ValuePath };

export const NO_CODE = "The stack has no repository.";

const DEFAULT_TAGS = ["default_tags", 0, "tags"];

/** `environment.variables` is `["environment", 0, "variables"]`. The state shows which steps are maps, not blocks. */
export function pathOf(field: Field, state: Attributes): ValuePath {
  const [root = "", ...rest] = field.name.split(".");
  const path: (string | number)[] = [root];
  let value = state[root];
  for (const step of rest) {
    if (!isObject(value)) path.push(0);
    const holder = Array.isArray(value) ? value[0] : value;
    value = isObject(holder) ? holder[step] : undefined;
    path.push(step);
  }
  return path;
}

/** The known top-level attributes among `names`. */
export function declaredAttributes(resource: DeclaredBody, names: Iterable<string | number>): Attributes {
  const attributes: Attributes = {};
  for (const name of names) {
    const declared = resource.get([name]);
    if (declared.status === "known") attributes[name] = declared.value;
  }
  return attributes;
}

/** As Terraform plans: whatever `ignore_changes` names under `path` is taken from the cloud. */
export function withIgnored(own: Json, live: Json, resource: DeclaredResource, path: ValuePath = []): Json {
  if (path.length > 0 && resource.ignores(path)) return live;
  if (Array.isArray(own) && Array.isArray(live))
    return own.map((item, index) => withIgnored(item, live[index] ?? null, resource, [...path, index]));
  // A map that only one side has may still have an ignored key.
  const [mine, theirs] = [own ?? {}, live ?? {}];
  if (!isObject(mine) || !isObject(theirs)) return own;
  const entries = Object.keys({ ...mine, ...theirs }).flatMap((key) => {
    const value = withIgnored(mine[key] ?? null, theirs[key] ?? null, resource, [...path, key]);
    return value === null && mine[key] !== null ? [] : [[key, value] as const];
  });
  return own === null && entries.length === 0 ? null : Object.fromEntries(entries);
}

export type Adjust = (attributes: Attributes) => Attributes;

export function declaredField(
  field: Field,
  state: Attributes,
  resource: DeclaredResource,
  adjust?: Adjust,
): DeclaredField {
  const path = pathOf(field, state);
  const at = { body: resource, path };
  const names = attributesOf(field);
  const parts = names.map((name, index) => resource.get(index === 0 && !field.take ? path : [name]));
  const sensitive = parts.some((part) => part.sensitive);
  const unknown = parts.find((part) => part.status === "unknown");
  if (unknown) return { ...unknown, sensitive, ...at };
  const [own] = parts as [Declared];
  if (own.status === "known" && field.asApplied)
    return { ...own, value: field.asApplied(own.value, declaredAttributes(resource, names)), ...at };
  if (!field.take) return { ...own, ...at };

  const attributes = { id: state.id, ...declaredAttributes(resource, names) };
  const value = fieldValue(field, adjust?.(attributes) ?? attributes);
  if (value === undefined) return { status: "unset", sensitive, ...at };
  // The value may come from an attribute of another name, and that is then the line to show.
  const supplier = names[parts.findIndex((part) => part.status === "known")] ?? names[0]!;
  return { status: "known", value, sensitive, body: resource, path: supplier === names[0] ? path : [supplier] };
}

/** A map whose keys are compared one by one, so that an unknown entry spoils only itself. */
export interface DeclaredEntries {
  keys: string[];
  /** `unset` means that the code wants no such key. */
  entry(key: string): DeclaredField;
  /** The code says nothing of the map as a whole, and the provider leaves it alone then. */
  isOpen: boolean;
}

export function hasDefaultTags(field: Field, state: Attributes): boolean {
  return field.name === "tags" && "tags_all" in state;
}

export function declaredEntries(field: Field, state: Attributes, resource: DeclaredResource): DeclaredEntries {
  const path = pathOf(field, state);
  if (field.take && field.name !== "tags") return reshapedEntries(declaredField(field, state, resource), field);

  const defaults = hasDefaultTags(field, state) ? resource.provider : undefined;
  const keys = [...resource.keys(path).keys, ...(defaults?.keys(DEFAULT_TAGS).keys ?? [])].map(String);
  const lookUp = (body: DeclaredBody, map: ValuePath, key: string): DeclaredField => {
    const entry = [...map, key];
    return { ...body.get(entry), body, path: entry };
  };
  return {
    keys,
    isOpen: field.name !== "tags" && field.default === undefined && resource.get(path).status === "unset",
    entry(key) {
      const own = lookUp(resource, path, key);
      const inherited = own.status === "unset" && defaults && lookUp(defaults, DEFAULT_TAGS, key);
      return inherited && inherited.status !== "unset" ? inherited : own;
    },
  };
}

function reshapedEntries(whole: DeclaredField, field: Field): DeclaredEntries {
  const entries: Record<string, Json> = whole.status === "known" && isObject(whole.value) ? whole.value : {};
  return {
    keys: Object.keys(entries),
    isOpen: whole.status === "unset" && field.default === undefined,
    entry(key) {
      if (whole.status === "unknown") return whole;
      const { body, path, sensitive } = whole;
      if (!Object.hasOwn(entries, key)) return { status: "unset", sensitive, body, path };
      return { status: "known", value: entries[key]!, sensitive, body, path };
    },
  };
}

/** Whether the provider's `ignore_tags` hides a key from Terraform altogether. */
export function providerIgnoresTag(provider: DeclaredBody | undefined, key: string): boolean {
  const setting = (name: string): string[] => {
    const declared = provider?.get(["ignore_tags", 0, name]);
    return declared?.status === "known" ? strings(declared.value) : [];
  };
  return setting("keys").includes(key) || setting("key_prefixes").some((prefix) => key.startsWith(prefix));
}

export function knownText(body: DeclaredBody | undefined, ...path: ValuePath): string | undefined {
  const declared = body?.get(path);
  return (declared?.status === "known" && text(declared.value)) || undefined;
}
