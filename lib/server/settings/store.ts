import { z } from "zod";
import { ALLOWED_PATTERN } from "../../providers/install/address";
import { SEVERITIES } from "../../report/severity";
import { grantSchema } from "../access/roles";
import { toJson, type Tx } from "../db/client";
import { db, seal, unseal } from "../runtime";

export const DEFAULT_APPROVAL_HOURS = 24;

const MAX_SEVERITY_RULES = 200;
const pattern = (example: string) =>
  z.string().trim().min(1, `Give a pattern such as ${example}, or * for all.`).max(200);

export const severityRuleSchema = z.strictObject({
  type: pattern("aws_iam_*").regex(/^[\w*-]*$/, "Give a resource type such as aws_sqs_queue, not an address."),
  field: pattern("tags.*").default("*"),
  severity: z.enum(SEVERITIES, `Choose one of ${SEVERITIES.join(", ")}.`),
});

export const SETTINGS = {
  severity: z.object({
    rules: z
      .array(severityRuleSchema)
      .max(MAX_SEVERITY_RULES, `There can be ${MAX_SEVERITY_RULES} severity rules. Join some with a *.`)
      .refine(
        (rules) => new Set(rules.map(({ type, field }) => `${type} ${field}`)).size === rules.length,
        "Two severity rules have the same type and field. Keep one.",
      ),
  }),
  surgery: z.object({
    approvalHours: z.number().int().min(1).max(720).default(DEFAULT_APPROVAL_HOURS),
    policy: z.string().max(100_000).default(""),
  }),
  providers: z.object({
    allowed: z
      .array(
        z
          .string()
          .trim()
          .toLowerCase()
          .regex(ALLOWED_PATTERN, {
            error: ({ input }) =>
              `${JSON.stringify(input)} is not a provider source. Write it as hashicorp/vault or acme/*.`,
          }),
      )
      .max(200, "There can be 200 allowed providers. Join some, as in acme/*."),
  }),
  retention: z.object({ days: z.number().int().min(1).max(3650) }),
  oidc: z.object({
    issuer: z.url({ protocol: /^https?$/, error: "Give the issuer's URL, such as https://login.example.com." }),
    clientId: z.string().trim().min(1),
    groupsClaim: z.string().trim().min(1).default("groups"),
    scopes: z.string().trim().default("openid email profile"),
    mappings: z
      .array(z.object({ group: z.string().trim().min(1), grant: grantSchema }))
      .min(1, "Map at least one group to a role."),
  }),
  smtp: z.object({
    host: z.string().trim().min(1),
    port: z.number().int().min(1).max(65_535),
    security: z.enum(["starttls", "tls", "none"]),
    user: z.string().trim().optional(),
    from: z.email("Give the address that mail is sent from."),
  }),
};

export type SettingKey = keyof typeof SETTINGS;
export type SettingValue<Key extends SettingKey> = z.output<(typeof SETTINGS)[Key]>;

export const DEFAULT_RETENTION_DAYS = 90;

export async function readSetting<Key extends SettingKey>(
  key: Key,
): Promise<{ value: SettingValue<Key>; secret?: string } | undefined> {
  const row = await db().setting.findUnique({ where: { key } });
  return row
    ? { value: SETTINGS[key].parse(row.value) as SettingValue<Key>, secret: unseal<string>(row.sealed) }
    : undefined;
}

/** Those that an admin has allowed, beside the default ones. */
export async function readAllowedProviders(): Promise<string[]> {
  return (await readSetting("providers"))?.value.allowed ?? [];
}

/** A blank secret keeps the stored one. */
export async function writeSetting<Key extends SettingKey>(
  tx: Tx,
  key: Key,
  value: SettingValue<Key>,
  secret?: string,
): Promise<void> {
  const data = { value: toJson(value), sealed: secret ? seal(secret) : undefined };
  await tx.setting.upsert({ where: { key }, create: { key, ...data }, update: data });
}
