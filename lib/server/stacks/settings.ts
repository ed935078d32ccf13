import { z } from "zod";
import { labelSchema } from "../access/roles";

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
  inputsComplete: z.boolean().default(false),
  /** By provider configuration, where the state's own ARNs do not decide or the user overrules them. Null leaves it out. */
  providers: z
    .record(z.string(), z.object({ accountId: z.string().nullable(), region: z.string().trim().optional() }))
    .default({}),
  deepScan: z.boolean().default(false),
  binary: z.enum(["terraform", "tofu"]).optional(),
  /** Surgeries need `approvals` approvers other than the requester. */
  protected: z.boolean().default(false),
  approvals: z.number().int().min(1).max(10).default(1),
  allowUnlockedWrites: z.boolean().default(false),
  /** Written like `.suture.yml`. */
  policy: z.string().max(100_000).optional(),
});
export type StackSettings = z.output<typeof stackSettingsSchema>;

export function settingsOf(stack: { settings: unknown }): StackSettings {
  return stackSettingsSchema.parse(stack.settings);
}
