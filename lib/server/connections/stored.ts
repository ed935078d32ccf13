import { z } from "zod";
import { type Backend, backendConfigSchema, type BackendSecrets } from "../../backends/config";
import { type Account, accountConfigSchema, type AccountSecrets } from "../../clouds/account";
import { httpsUrl, type Remote, remoteConfigSchema, type RemoteSecrets, remoteUrl } from "../../git/remote";
import { type Forge, forgeOf } from "../../git/web-url";
import { notFound } from "../access/scope";
import type { Account as AccountRow } from "../db/client";
import { db, unseal } from "../runtime";
import { settingsOf } from "../stacks/settings";

interface Row {
  config: unknown;
  sealed: string | null;
}

export const reviewSettingsSchema = z.strictObject({
  enabled: z.boolean().default(false),
  /** Whether the commit status fails when an apply would undo a live change, or a check fails. */
  blocks: z.boolean().default(false),
  forks: z.boolean().default(false),
});

export const repositoryConfigSchema = z.object({
  remote: remoteConfigSchema,
  /** Where development happens; stacks follow it unless they name a ref of their own. */
  branch: z.string().trim().min(1, "Name the branch, such as main.").max(255),
  /** For where the remote's address does not tell. `url` is the project's page. */
  forge: z.object({ kind: z.enum(["github", "gitlab"]), url: httpsUrl.optional() }).optional(),
  reviews: reviewSettingsSchema.optional(),
});
export type RepositoryConfig = z.output<typeof repositoryConfigSchema>;

export function repositoryConfigOf(row: Pick<Row, "config">): RepositoryConfig {
  return repositoryConfigSchema.parse(row.config);
}

/** The branch, tag or commit that a stack is compared with. */
export function deployedRef(stack: { settings: unknown }, repository: Pick<Row, "config">): string {
  return settingsOf(stack).ref || repositoryConfigOf(repository).branch;
}

export async function requireAccount(id: string): Promise<AccountRow> {
  const row = await db().account.findUnique({ where: { id } });
  if (!row) throw notFound("account");
  return row;
}

export function forgeOfRepository({ remote, forge }: RepositoryConfig): Forge | undefined {
  return forgeOf(forge?.url ?? remoteUrl(remote), forge?.kind);
}

// These three hold secrets in clear text. Hand them to the engine, and never return one from an operation.

export function accountOf(row: Row): Account {
  return { config: accountConfigSchema.parse(row.config), secrets: unseal<AccountSecrets>(row.sealed) };
}

export function backendOf(row: Row): Backend {
  return { config: backendConfigSchema.parse(row.config), secrets: unseal<BackendSecrets>(row.sealed) ?? {} };
}

export function remoteOf(row: Row): Remote {
  return { config: repositoryConfigOf(row).remote, secrets: unseal<RemoteSecrets>(row.sealed) };
}
