import { existsSync } from "node:fs";
import { UserError } from "../base/user-error";
import { readConfig } from "../server/config";
import { sqlitePath } from "../server/db/client";
import { describeToPerson } from "../server/failure";
import { closeRuntime, openRuntime, type Runtime } from "../server/runtime";

export interface InstallationFlags {
  dataDir?: string;
  /** Whether an installation that does not exist yet is made, and not taken for a mistyped folder. */
  create?: boolean;
}

/** For a command that works on the server's database. */
export async function withInstallation(
  flags: InstallationFlags,
  work: (runtime: Runtime) => Promise<void>,
): Promise<void> {
  const config = readConfig(flags);
  if (!flags.create && !config.databaseUrl && !existsSync(sqlitePath(config))) {
    throw new UserError(`There is no Suture database in ${config.dataDir}. Pass --data-dir, or set DATABASE_URL.`);
  }
  try {
    await work(await openRuntime(config));
  } catch (error) {
    throw new UserError(describeToPerson(error).message, "invalid", { cause: error });
  } finally {
    await closeRuntime();
  }
}
