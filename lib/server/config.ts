import { resolve } from "node:path";
import { z } from "zod";
import { UserError } from "../base/user-error";

export interface Config {
  /** SQLite's file, the key file, and caches that may be deleted at any time. */
  dataDir: string;
  /** Unset for SQLite. */
  databaseUrl?: string;
  encryptionKey?: string;
  /** Where people reach this installation, with no trailing slash. */
  url: string;
  scanConcurrency: number;
  /** Above it, idle providers are ended. */
  providerMemoryMb: number;
  leaseSeconds: number;
  /** Proxies in front of us whose `X-Forwarded-For` entries can be believed. */
  trustedProxies: number;
  /** The only cloud endpoint that may be used; set by the sandbox. */
  sandboxEndpoint?: string;
}

const count = (fallback: number, min: number): z.ZodType<number> => z.coerce.number().int().min(min).default(fallback);

const environmentSchema = z.object({
  SUTURE_DATA_DIR: z.string().default(".data"),
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, "must start with postgresql://; leave it unset to use SQLite")
    .optional(),
  SUTURE_ENCRYPTION_KEY: z.string().optional(),
  SUTURE_URL: z.url({ protocol: /^https?$/, error: "must be a URL such as https://suture.example.com" }).optional(),
  SUTURE_SCAN_CONCURRENCY: count(24, 1),
  SUTURE_PROVIDER_MEMORY_MB: count(2048, 0),
  SUTURE_LEASE_SECONDS: count(60, 2),
  SUTURE_TRUSTED_PROXIES: count(0, 0),
  SUTURE_SANDBOX_ENDPOINT: z.url().optional(),
});

export function readConfig(
  flags: { dataDir?: string; url?: string } = {},
  environment: Record<string, string | undefined> = process.env,
): Config {
  const parsed = environmentSchema.safeParse(Object.fromEntries(Object.entries(environment).filter(([, v]) => v)));
  if (!parsed.success) {
    throw new UserError(parsed.error.issues.map((issue) => `${issue.path.join()}: ${issue.message}`).join("; "));
  }
  const values = parsed.data;
  return {
    dataDir: resolve(flags.dataDir ?? values.SUTURE_DATA_DIR),
    databaseUrl: values.DATABASE_URL,
    encryptionKey: values.SUTURE_ENCRYPTION_KEY,
    url: new URL(values.SUTURE_URL ?? flags.url ?? "http://localhost:3000").origin,
    scanConcurrency: values.SUTURE_SCAN_CONCURRENCY,
    providerMemoryMb: values.SUTURE_PROVIDER_MEMORY_MB,
    leaseSeconds: values.SUTURE_LEASE_SECONDS,
    trustedProxies: values.SUTURE_TRUSTED_PROXIES,
    sandboxEndpoint: values.SUTURE_SANDBOX_ENDPOINT,
  };
}
