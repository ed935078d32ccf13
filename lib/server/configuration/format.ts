/** The file that `suture import` reads and `suture export` writes. It is public: add optional fields only. */
import { z } from "zod";
import { name } from "../access/operation";
import { SETTINGS } from "../settings/store";

const NOT_A_REFERENCE = "Give a secret by reference, as { env: NAME } or { file: PATH }.";

export const referenceSchema = z.union(
  [z.strictObject({ env: z.string().min(1) }), z.strictObject({ file: z.string().min(1) })],
  { error: NOT_A_REFERENCE },
);
export type Reference = z.infer<typeof referenceSchema>;

const secrets = z.record(z.string(), referenceSchema);

/** Another provider's are under `settings`, nested as its blocks are. */
const nestedSecrets: z.ZodType<object> = z.record(
  z.string(),
  z.lazy(() => z.union([referenceSchema, nestedSecrets], { error: NOT_A_REFERENCE })),
);
const accountSecrets = z.object({ settings: nestedSecrets.optional() }).catchall(referenceSchema);

// The other keys of an account, a backend or a stack are its own settings, checked by their own schemas.
export const fileSchema = z.object(
  {
    version: z.literal(1, { error: "This release reads version 1. Start the file with version: 1." }),
    accounts: z
      .array(
        z.looseObject({
          name,
          unmanaged: z.boolean().optional(),
          secrets: z.record(z.string(), accountSecrets).optional(),
        }),
      )
      .default([]),
    backends: z.array(z.looseObject({ name, secrets: secrets.optional() })).default([]),
    repositories: z
      .array(
        z.looseObject({ name, url: z.string().optional(), path: z.string().optional(), secrets: secrets.optional() }),
      )
      .default([]),
    stacks: z
      .array(
        z.looseObject({
          name,
          each: z.record(z.string(), z.array(z.string()).min(1)).optional(),
          backend: name,
          state: z.union([z.string().min(1), z.record(z.string(), z.unknown())]).optional(),
          repository: name.optional(),
          root: z.string().optional(),
          workspace: name.optional(),
          varFiles: z.array(z.string()).optional(),
          variables: referenceSchema.optional(),
          labels: z.array(z.string()).optional(),
          schedule: z.string().optional(),
          providers: z
            .record(z.string(), z.object({ account: name.nullable(), region: z.string().optional() }))
            .optional(),
        }),
      )
      .default([]),
    severityRules: SETTINGS.severity.shape.rules.default([]),
    allowedProviders: SETTINGS.providers.shape.allowed.default([]),
  },
  { error: "Expected version, accounts, backends, repositories and stacks" },
);
export type ConfigurationFile = z.output<typeof fileSchema>;
export type StackEntry = ConfigurationFile["stacks"][number];
