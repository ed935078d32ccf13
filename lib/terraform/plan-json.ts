/** Reads the output of `terraform show -json` for a saved plan. Its values are in clear text. */
import { z } from "zod";
import type { Json } from "../base/json";
import { fromPowerShell, IS_UTF16, isUtf16 } from "../base/text";
import { UserError } from "../base/user-error";
import { survey } from "./json-scan";
import { MAX_OUTPUT_BYTES } from "./run-binary";
import { STATE_LIMITS } from "./state-error";

const json = z.custom<Json>().optional();
const attributes = z
  .custom<Record<string, Json>>((value) => typeof value === "object" && !Array.isArray(value))
  .optional();

const resourceSchema = z.object({
  address: z.string(),
  mode: z.string(),
  type: z.string(),
  provider_name: z.string().default(""),
});

const changeSchema = resourceSchema.extend({
  previous_address: z.string().optional(),
  deposed: z.string().optional(),
  action_reason: z.string().optional(),
  change: z.object({
    actions: z.array(z.string()),
    before: attributes,
    after: attributes,
    /** These three are shaped like the value; `true` covers a whole subtree. */
    after_unknown: json,
    before_sensitive: json,
    after_sensitive: json,
    replace_paths: z.array(z.array(z.union([z.string(), z.number()]))).optional(),
    importing: json,
  }),
});

const moduleSchema = z.object({
  resources: z
    .array(resourceSchema.extend({ values: attributes, sensitive_values: json, deposed_key: z.string().optional() }))
    .default([]),
  get child_modules() {
    return z.array(moduleSchema).optional();
  },
});

const planSchema = z.object({
  format_version: z.string().regex(/^[01]\./),
  terraform_version: z.string().default(""),
  planned_values: z.object({}),
  errored: z.boolean().optional(),
  variables: z.record(z.string(), z.object({ value: json })).default({}),
  /** The stored state against the refreshed one. */
  resource_drift: z.array(changeSchema).default([]),
  /** The refreshed state against the code. */
  resource_changes: z.array(changeSchema).default([]),
  prior_state: z.object({ values: z.object({ root_module: moduleSchema }).optional() }).optional(),
  configuration: z
    .object({
      root_module: z.object({
        variables: z.record(z.string(), z.object({ sensitive: z.boolean().optional() })).optional(),
      }),
    })
    .optional(),
});

export type Plan = z.infer<typeof planSchema>;
export type PlannedChange = z.infer<typeof changeSchema>;
export type PriorResource = z.infer<typeof moduleSchema>["resources"][number];

const HOW = "Make it with `terraform plan -out=plan` and then `terraform show -json plan`.";

export function checkPlanSize(bytes: number): void {
  if (bytes > MAX_OUTPUT_BYTES) throw new UserError("The plan is larger than the limit of 256 MB.", "limit");
}

/** Throws a `UserError` that quotes none of it. */
export function parsePlan(stored: Buffer): Plan {
  checkPlanSize(stored.length);
  const bytes = fromPowerShell(stored);
  if (isUtf16(bytes)) throw new UserError(`The plan: ${IS_UTF16}`);
  const { tooDeep, containers } = survey(bytes, STATE_LIMITS.depth);
  if (tooDeep || containers > STATE_LIMITS.containers) {
    throw new UserError(`The plan is nested too deeply, or has too many parts. ${HOW}`, "limit");
  }
  let root: unknown;
  try {
    root = JSON.parse(bytes.toString("utf8").trimStart());
  } catch (cause) {
    const what = bytes.toString("latin1", 0, 2) === "PK" ? "a saved plan, not its JSON" : "not valid JSON";
    throw new UserError(`The plan is ${what}. ${HOW}`, "invalid", { cause });
  }
  return checkPlan(root);
}

/** For JSON that is already parsed. Keeps only what a scan reads. */
export function checkPlan(root: unknown): Plan {
  const { data: plan, error } = planSchema.safeParse(root);
  if (!plan)
    throw new UserError(
      `This is not a plan's JSON: see "${error.issues[0]!.path[0]?.toString() ?? "format_version"}". ${HOW}`,
    );
  if (plan.errored)
    throw new UserError("The plan ended in an error, so it is incomplete. Fix the error and plan again.");
  const isManaged = ({ mode }: { mode: string }): boolean => mode === "managed";
  if (!plan.resource_changes.some(isManaged) && priorResources(plan).some(isManaged)) {
    throw new UserError(`A refresh-only plan does not say what the code wants. ${HOW}`);
  }
  return plan;
}

/** The refreshed state's current objects, managed and data. */
export function priorResources(plan: Plan): PriorResource[] {
  const collect = (module: z.infer<typeof moduleSchema>): PriorResource[] => [
    ...module.resources.filter((resource) => !resource.deposed_key),
    ...(module.child_modules ?? []).flatMap(collect),
  ];
  const root = plan.prior_state?.values?.root_module;
  return root ? collect(root) : [];
}

/** The paths at which a mask is `true`. */
export function markedPaths(mask: Json | undefined, path: (string | number)[] = []): (string | number)[][] {
  if (typeof mask !== "object" || mask === null) return mask === true ? [path] : [];
  const entries = Array.isArray(mask) ? [...mask.entries()] : Object.entries(mask);
  return entries.flatMap(([step, inner]) => markedPaths(inner, [...path, step]));
}
