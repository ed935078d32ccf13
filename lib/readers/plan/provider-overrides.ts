/**
 * Gives another provider its account's settings in a run of Terraform. An override file replaces every argument and
 * block that the code sets, so the code chooses nothing. The values are in a file of their own: a saved plan keeps the
 * override, and is applied with other credentials than it was made with.
 */
import { childOf, type Json, type JsonObject } from "../../base/json";
import { UserError } from "../../base/user-error";
import type { DeclaredProvider } from "../../code/hcl/types";
import type { BlockSchema } from "../../providers/types";

export interface ProviderOverride {
  /** In the root module. */
  block: DeclaredProvider;
  schema: BlockSchema;
  /** What the account sets, for scans or for reverts. */
  names: string[];
  /** With every argument and block of the schema. */
  values: JsonObject;
}

/** By name in the root module's folder. Throws a `UserError` for a block that cannot be replaced whole. */
export function overrideFiles({ block, schema, names, values }: ProviderOverride): Record<string, string> {
  // Both go into code and into a file's name.
  if (!/^[\w-]+$/.test(block.name + (block.alias ?? ""))) throw new UserError("Its name or alias is not a plain one.");
  const { keys, complete } = block.keys([]);
  const replaced = [...new Set([...keys.map(String), ...names])].sort();
  const stray = replaced.find((name) => !schema.attributes[name] && !schema.blocks[name]);
  if (!complete || stray)
    throw new UserError(stray ? `Its version has no argument ${stray}.` : "Its block could not be read in full.");
  const stem = `~suture.${block.name}.${block.alias ?? ""}`;
  const file = `jsondecode(file("\${path.root}/${stem}.json"))`;
  const head = `provider "${block.name}" {\n${block.alias ? `alias = "${block.alias}"\n` : ""}`;
  return {
    [`${stem}_override.tf`]: `${head}${bodyOf(schema, replaced, file)}}\n`,
    [`${stem}.json`]: JSON.stringify(withBlockLists(schema, values)),
  };
}

/** A `dynamic` block replaces the code's blocks of its type even when it makes none. */
function bodyOf(schema: BlockSchema, names: string[], from: string): string {
  const lines = names.map((name) => {
    const block = schema.blocks[name];
    if (!block) return `${name} = ${from}.${name}\n`;
    const content = bodyOf(block, settableIn(block), `${name}.value`);
    return `dynamic "${name}" {\nfor_each = ${from}.${name}\ncontent {\n${content}}\n}\n`;
  });
  return lines.join("");
}

function settableIn({ attributes, blocks }: BlockSchema): string[] {
  const own = Object.keys(attributes).filter((name) => attributes[name]!.required || attributes[name]!.optional);
  return [...own, ...Object.keys(blocks)];
}

function withBlockLists(schema: BlockSchema, values: JsonObject): JsonObject {
  const lists = Object.entries(schema.blocks).map(([name, block]): [string, Json] => {
    const items = block.nesting === "map" ? [] : ([childOf(values, name) ?? []].flat() as JsonObject[]);
    return [name, items.map((item) => withBlockLists(block, item))];
  });
  return { ...values, ...Object.fromEntries(lists) };
}
