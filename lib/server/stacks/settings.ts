import { z } from "zod";
import type { Depth } from "../../stack/types";
import { labelSchema } from "../access/roles";

export const DEPTHS = ["quick", "full", "deep"] as const satisfies Depth[];
export const STACK_KINDS = ["terraform", "pushed", "inventory", "pipeline"] as const;
export type StackKind = (typeof STACK_KINDS)[number];
export type Health = "never" | "ok" | "partial" | "failed";

/** As stored: sorted and space-separated. */
export const labelsSchema = z
  .array(labelSchema)
  .max(20)
  .transform((labels) => [...new Set(labels)].sort().join(" "));

/** A path inside a repository; empty for its top. */
export const repositoryPath = z
  .string()
  .trim()
  .max(1000)
  .transform((path) =>
    path
      .split(/[\\/]/)
      .filter((part) => part && part !== ".")
      .join("/"),
  )
  .refine((path) => !path.split("/").includes(".."), "Give a path from the top of the repository, without “..”.");

/** Stored, so every field needs a default. No Node imports: forms use the type. */
export const stackSettingsSchema = z.object({
  /** The deployed branch, tag or commit; the repository's branch when unset. */
  ref: z.string().trim().max(255).optional(),
  /** From the top of the repository, in order of rising precedence. */
  varFiles: z.array(repositoryPath).max(50).default([]),
  /** The pasted variables that may be shown. Every other pasted one is secret. */
  plainVariables: z.array(z.string().max(200)).max(2000).default([]),
  inputsComplete: z.boolean().default(false),
  /** By provider configuration, where the state's own ARNs do not decide or the user overrules them. Null leaves it out. */
  providers: z
    .record(z.string(), z.object({ accountId: z.string().nullable(), region: z.string().trim().optional() }))
    .default({}),
  /** Absent in what the first release stored. */
  depth: z.enum(DEPTHS).optional(),
  /** The first release's name for the depth `deep`. */
  deepScan: z.boolean().default(false),
  readSecrets: z.boolean().default(false),
  binary: z.enum(["terraform", "tofu"]).optional(),
  /** Surgeries need `approvals` approvers other than the requester. */
  protected: z.boolean().default(false),
  approvals: z.number().int().min(1).max(10).default(1),
  allowUnlockedWrites: z.boolean().default(false),
  /** Written like `.suture.yml`. */
  policy: z.string().max(100_000).optional(),
});
type GivenSettings = z.output<typeof stackSettingsSchema>;
export type StackSettings = GivenSettings & { depth: Depth };

/** A stack that was stored with no depth keeps the quick scans that it had. */
export function settingsOf(stack: { settings: unknown }): StackSettings {
  return withDepth(stackSettingsSchema.parse(stack.settings), "quick");
}

/** Settles the depth, and makes `deepScan` agree. Settings that name none keep `before`; a new stack's is `full`. */
export function withDepth(settings: GivenSettings, before: Depth = "full"): StackSettings {
  const depth = settings.depth ?? (settings.deepScan ? "deep" : before === "deep" ? "full" : before);
  return { ...settings, depth, deepScan: depth === "deep" };
}
