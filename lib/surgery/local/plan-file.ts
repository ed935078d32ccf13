import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { z } from "zod";
import { readTextFile } from "../../base/text";
import { UserError } from "../../base/user-error";
import { findFlagFile, type LocalOptions } from "../../stack/local/code";
import { hashOf } from "../plan/fingerprint";
import { planSchema, type Plan } from "../plan/schema";
import type { DataFolder } from "./data-folder";

const MAX_BYTES = 32 * 1024 * 1024;
/** Backend settings that name a place. Any other, like any `--var`, may be a secret. */
const PUBLIC_SETTING =
  /^(bucket|key|region|prefix|path|profile|encrypt|dynamodb_table|use_lockfile|workspace_key_prefix|storage_account_name|container_name|resource_group_name|schema_name|organization|hostname|use_path_style|skip_\w+)\s*=/;

const optionsSchema = z.object({
  workspace: z.string().optional(),
  variables: z.array(z.union([z.object({ assignment: z.string() }), z.object({ file: z.string() })])).optional(),
  backendConfig: z.array(z.string()).optional(),
  inputsComplete: z.boolean().optional(),
  allowedProviders: z.array(z.string()).optional(),
  readSecrets: z.boolean().optional(),
});

const planFileSchema = z.object({
  formatVersion: z.literal(1),
  plan: planSchema,
  dir: z.string(),
  /** Encrypted when a flag gave a value that may be secret. */
  options: z.union([optionsSchema, z.string()]),
  /** Of all the rest. */
  hash: z.string(),
});
export type PlanFile = z.infer<typeof planFileSchema>;

/** With paths made absolute, so that it can be applied from any folder. */
export async function makePlanFile(plan: Plan, dir: string, given: LocalOptions, data: DataFolder): Promise<PlanFile> {
  const isSetting = (entry: string) => /^[\w.-]+\s*=/.test(entry);
  const options: LocalOptions = {
    ...given,
    variables: given.variables?.map((each) =>
      "file" in each ? { file: findFlagFile("--var-file", each.file, dir) } : each,
    ),
    backendConfig: given.backendConfig?.map((entry) =>
      isSetting(entry) ? entry : findFlagFile("--backend-config", entry, dir),
    ),
  };
  const maySpill =
    options.variables?.some((each) => "assignment" in each) ||
    options.backendConfig?.some((entry) => isSetting(entry) && !PUBLIC_SETTING.test(entry));
  const body = {
    formatVersion: 1 as const,
    plan,
    dir: resolve(dir),
    options: maySpill ? await data.seal(JSON.stringify(options)) : options,
  };
  return { ...body, hash: hashOf(body) };
}

export async function optionsOf({ options }: PlanFile, data: DataFolder): Promise<LocalOptions> {
  if (typeof options !== "string") return options;
  return optionsSchema.parse(
    JSON.parse((await data.unseal(options, "The plan's --var and --backend-config values")).toString()),
  );
}

export async function readPlanFile(path: string): Promise<PlanFile> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats || stats.isDirectory()) throw new UserError(`There is no plan file at ${path}.`, "not-found");
  if (stats.size > MAX_BYTES) throw new UserError(`${path} is larger than the limit of 32 MB for a plan.`, "limit");
  const remake = 'Make a new one with "suture surgery plan".';
  const text = readTextFile(path);
  let raw: Record<string, unknown>;
  let isIntact: boolean;
  try {
    raw = JSON.parse(text) as Record<string, unknown>;
    const { hash, ...body } = raw;
    isIntact = hash === hashOf(body);
  } catch (cause) {
    throw new UserError(`${path} is not a surgery plan, or is damaged. ${remake}`, "invalid", { cause });
  }
  if (typeof raw.formatVersion === "number" && raw.formatVersion > 1) {
    throw new UserError(`${path} was made by a newer Suture (plan format ${raw.formatVersion}). Upgrade this one.`);
  }
  if ("hash" in raw && !isIntact)
    throw new UserError(`${path} has been altered since it was made, so nothing was run. ${remake}`);
  const parsed = planFileSchema.safeParse(raw);
  if (!parsed.success) throw new UserError(`${path} is not a surgery plan. ${remake}`);
  return parsed.data;
}
