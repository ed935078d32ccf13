import { existsSync } from "node:fs";
import { chmod, mkdtemp, open, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf, UserError } from "../../base/user-error";
import { connectSqlite, openSqlite, sqlitePath } from "../db/client";
import { migrateSqlite } from "../db/migrate";
import { db, runtime } from "../runtime";
import { copyRows, tablesOf } from "./tables";

export const WHOLE_DATABASE_TIMEOUT_MS = 6 * 3_600_000;

async function compactInto(source: string, target: string): Promise<void> {
  const client = await openSqlite(source);
  try {
    await client.execute({ sql: "VACUUM INTO ?", args: [target] });
  } finally {
    client.close();
  }
}

async function copyFromPostgres(path: string): Promise<string> {
  await migrateSqlite(path);
  const copy = await connectSqlite(path);
  try {
    const tables = await tablesOf(copy);
    await db().$transaction(
      async (tx) => {
        for (const table of tables) await copyRows(table, tx, copy);
      },
      { isolationLevel: "RepeatableRead" as never, timeout: WHOLE_DATABASE_TIMEOUT_MS },
    );
  } finally {
    await copy.$disconnect();
  }
  return path;
}

/** A backup is a SQLite database, whichever database it came from: one moment's data, with its secrets still sealed. */
export async function backup(file: string): Promise<void> {
  if (existsSync(file)) throw new UserError(`${file} already exists. Choose another name.`, "conflict");
  const scratch = await mkdtemp(join(dirname(file), ".suture-backup-")).catch((error: unknown) => {
    throw new UserError(`Cannot write beside ${file}: ${messageOf(error)}`, "invalid", { cause: error });
  });
  try {
    const { config } = runtime();
    const draft = join(scratch, "backup.db");
    await compactInto(
      config.databaseUrl ? await copyFromPostgres(join(scratch, "rows.db")) : sqlitePath(config),
      draft,
    );
    await chmod(draft, 0o600);
    const handle = await open(draft, "r+");
    await handle.sync().finally(() => handle.close());
    await rename(draft, file);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
