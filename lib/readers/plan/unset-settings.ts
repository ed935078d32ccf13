/** Takes settings out of the provider blocks of a working copy, without editing the repository's own files. */
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { isUserError } from "../../base/user-error";
import { isCodeFile } from "../../code/hcl/config/module";
import { type Block, staticString } from "../../code/hcl/syntax/nodes";
import { parseFile } from "../../code/hcl/syntax/parse";

/** Override files merge in order of name, so this one comes after the repository's. */
const OVERRIDE = "~suture_providers_override.tf.json";

/** Call it after `init`, which fetches the remote modules and writes what Terragrunt generates. */
export async function unsetProviderSettings(folder: string, names: string[], root = folder): Promise<void> {
  const overrides = new Map<string, { provider: string; body: Record<string, string | null> }>();
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) await unsetProviderSettings(path, names, root);
    else if (isCodeFile(entry.name) && entry.name !== OVERRIDE) {
      const text = await readFile(path, "utf8").catch(() => "");
      if (!names.some((name) => text.includes(name))) continue;
      for (const { labels, attributes } of providerBlocks(relative(root, path), text)) {
        const set = names.filter((name) => attributes.has(name));
        if (set.length === 0) continue;
        const given = attributes.get("alias");
        const alias = given && staticString(given.value);
        const own = alias ? { alias } : undefined;
        const key = `${labels[0]}.${own?.alias}`;
        const body = { ...overrides.get(key)?.body, ...own, ...Object.fromEntries(set.map((name) => [name, null])) };
        overrides.set(key, { provider: labels[0]!, body });
      }
    }
  }
  if (overrides.size === 0) return;
  const provider = [...overrides.values()].map(({ provider, body }) => ({ [provider]: body }));
  // A repository may hold a link of that name.
  await rm(join(folder, OVERRIDE), { force: true });
  await writeFile(join(folder, OVERRIDE), JSON.stringify({ provider }), { flag: "wx" });
}

/** A file that is not HCL is in a folder that the run does not load, or `init` would have failed. */
function providerBlocks(path: string, text: string): Block[] {
  try {
    return parseFile(path, text).blocks.filter(({ name, labels }) => name === "provider" && labels.length === 1);
  } catch (error) {
    if (isUserError(error)) return [];
    throw error;
  }
}
