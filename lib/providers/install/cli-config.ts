/** Terraform's and OpenTofu's CLI configuration, as far as it says where providers come from. */
import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { z } from "zod";
import { isObject, type Json } from "../../base/json";
import { decodeText } from "../../base/text";
import { UserError } from "../../base/user-error";
import { staticString, type Body, type Expression } from "../../code/hcl/syntax/nodes";
import { parseFile } from "../../code/hcl/syntax/parse";
import { refuseCommittedSettings } from "./committed";
import type { Environment } from "../../base/environment";

const patterns = { include: z.array(z.string()).default([]), exclude: z.array(z.string()).default([]) };
const methodSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("filesystem_mirror"), path: z.string(), ...patterns }),
  z.object({ kind: z.literal("network_mirror"), url: z.url(), ...patterns }),
  z.object({ kind: z.literal("direct"), ...patterns }),
]);
const fileSchema = z.object({
  plugin_cache_dir: z.string().optional(),
  credentials: z.record(z.string(), z.object({ token: z.string().optional() })).optional(),
  host: z.record(z.string(), z.object({ services: z.record(z.string(), z.unknown()).optional() })).optional(),
  provider_installation: z.array(methodSchema).optional(),
});
const IGNORED_METHODS = ["dev_overrides", "oci_mirror"];

export type CliConfig = z.infer<typeof fileSchema>;
export type InstallationMethod = z.infer<typeof methodSchema>;

/** `host` is the provider's registry, which says whose file to prefer on a machine that has both tools'. */
export async function readCliConfig(env: Environment, host: string, checkout?: string): Promise<CliConfig> {
  let config: CliConfig = {};
  for (const file of await configFiles(env, host)) {
    await refuseCommittedSettings(file, checkout);
    const next = await readConfigFile(file);
    const credentials = { ...config.credentials, ...next.credentials };
    config = { ...next, ...config, credentials, host: { ...config.host, ...next.host } };
  }
  const expanded = config.plugin_cache_dir?.replace(/\$\{?(\w+)\}?/g, (_, name: string) => env[name] ?? "");
  return { ...config, plugin_cache_dir: env.TF_PLUGIN_CACHE_DIR || expanded };
}

/** Searched when there is no `provider_installation`. Terraform adds the working folder's terraform.d; we never do. */
export function impliedMirrors(env: Environment): string[] {
  const dataHome = env.XDG_DATA_HOME || under(env.HOME, ".local/share")[0];
  const systemFolders =
    process.platform === "darwin"
      ? [...under(env.HOME, "Library/Application Support/io.terraform"), "/Library/Application Support/io.terraform"]
      : process.platform === "win32"
        ? under(env.APPDATA, "HashiCorp/Terraform")
        : [dataHome, ...(env.XDG_DATA_DIRS || "/usr/local/share:/usr/share").split(delimiter)].flatMap((folder) =>
            under(folder, "terraform"),
          );
  return [...userFolders(env), ...under(env.XDG_DATA_HOME, "opentofu"), ...systemFolders].map((folder) =>
    join(folder, "plugins"),
  );
}

function under(folder: string | undefined, name: string): string[] {
  return folder ? [join(folder, name)] : [];
}

function userFolders(env: Environment): string[] {
  return [...under(env.HOME, ".terraform.d"), ...under(env.APPDATA, "terraform.d")];
}

async function configFiles(env: Environment, host: string): Promise<string[]> {
  const named = env.TF_CLI_CONFIG_FILE || env.TERRAFORM_CONFIG;
  if (named) return [named];
  const terraform = [...under(env.HOME, ".terraformrc"), ...under(env.APPDATA, "terraform.rc")];
  const tofu = [...under(env.HOME, ".tofurc"), ...under(env.APPDATA, "tofu.rc")];
  const main = [
    ...(host === "registry.opentofu.org" ? [...tofu, ...terraform] : [...terraform, ...tofu]),
    ...under(env.XDG_CONFIG_HOME, "opentofu/tofurc"),
  ].find((file) => existsSync(file));
  const folder = [...userFolders(env), ...under(env.XDG_CONFIG_HOME, "opentofu")].find((it) => existsSync(it));
  const names = folder ? (await readdir(folder)).filter((name) => /\.tfrc(\.json)?$/.test(name)).sort() : [];
  return [...(main ? [main] : []), ...names.flatMap((name) => under(folder, name))];
}

async function readConfigFile(file: string): Promise<CliConfig> {
  const bytes = await readFile(file).catch((cause: unknown) => {
    const message = `Terraform's CLI configuration ${file} cannot be read. Check TF_CLI_CONFIG_FILE and the file's permissions.`;
    throw new UserError(message, "not-found", { cause });
  });
  const text = decodeText(bytes, file);
  const isJson = text.trimStart().startsWith("{");
  // This file is in the first version of HCL, which has no templates, and where dev_overrides has quoted names.
  const modern = text
    .replace(/^[ \t]*dev_overrides\s*\{(?:"[^"]*"|[^}"])*\}/gm, (block) => block.replace(/[^\n]/g, ""))
    .replace(/([$%])\{/g, "$1$1{");
  const body = parseFile(file, isJson ? text : modern, { outside: true, isJson });
  const parsed = fileSchema.safeParse(settingsIn(body));
  if (parsed.success) return parsed.data;
  throw new UserError(`${file}: ${parsed.error.issues[0]!.path.join(".")} is missing or not valid. Correct it.`);
}

function settingsIn(body: Body): Record<string, Json> {
  const settings = attributesOf(body);
  // In JSON the methods are an object's entries, each one block or a list of them.
  const inJson = settings.provider_installation;
  let methods = inJson ? listOf(inJson).flatMap(methodsInJson) : undefined;
  for (const block of body.blocks) {
    const [label] = block.labels;
    const earlier = settings[block.name];
    if (block.name === "provider_installation") {
      methods = block.blocks.map((method) => ({ ...attributesOf(method), kind: method.name }));
    } else if (label) {
      settings[block.name] = { ...(isObject(earlier) && earlier), [label.toLowerCase()]: attributesOf(block) };
    }
  }
  if (!methods) return settings;
  return { ...settings, provider_installation: methods.filter(({ kind }) => !IGNORED_METHODS.includes(kind)) };
}

function methodsInJson(block: Json): { kind: string }[] {
  return Object.entries(isObject(block) ? block : {}).flatMap(([kind, value]) =>
    listOf(value).map((method) => ({ ...(isObject(method) && method), kind })),
  );
}

function listOf(value: Json): Json[] {
  return Array.isArray(value) ? value : [value];
}

function attributesOf({ attributes }: Body): Record<string, Json> {
  return Object.fromEntries([...attributes].map(([name, { value }]) => [name, literalOf(value)]));
}

function literalOf(expression: Expression): Json {
  if (expression.type === "tuple") return expression.items.map(literalOf);
  if (expression.type !== "object") return staticString(expression) ?? null;
  return Object.fromEntries(expression.items.map(({ key, value }) => [staticString(key) ?? "", literalOf(value)]));
}
