import { copyFile, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { isUserError, messageOf, UserError } from "../../base/user-error";
import { decrypt, encrypt } from "../../secrets/encryption";
import { SYSTEM } from "../access/roles";
import { audit } from "../audit/record";
import { connectSqlite, type Database, type Tx } from "../db/client";
import { DATA_KEY, unwrapDataKey } from "../db/data-key";
import { migrateSqlite } from "../db/migrate";
import { cacheDir, db, runtime } from "../runtime";
import { WHOLE_DATABASE_TIMEOUT_MS } from "./backup";
import { copyRows, delegateOf, type Row, type Table, tablesOf } from "./tables";

interface RestoreOptions {
  replace?: boolean;
  /** The key that the backup was made under, when it is not this installation's. */
  key?: string;
}

async function backupDataKey(source: Database, file: string, key: string | undefined): Promise<Buffer> {
  const wrapped = (await source.setting.findUnique({ where: { key: DATA_KEY } }))?.sealed;
  if (!wrapped) throw new UserError(`${file} is not a Suture backup.`);
  try {
    return unwrapDataKey(wrapped, { ...runtime().config, encryptionKey: key ?? runtime().config.encryptionKey });
  } catch (cause) {
    throw new UserError(
      `${file} was made under another encryption key. Set SUTURE_BACKUP_KEY to that key. Nothing was changed.`,
      "invalid",
      { cause },
    );
  }
}

/** The audit log is only added to, and the data key stays, so that running processes can read what is restored. */
async function newRows(tx: Tx, table: Table, rows: Row[]): Promise<Row[]> {
  if (table.name === "Setting") return rows.filter((row) => row.key !== DATA_KEY);
  if (table.name !== "AuditEntry") return rows;
  const present = await tx.auditEntry.findMany({
    where: { id: { in: rows.map((row) => String(row.id)) } },
    select: { id: true },
  });
  const ids = new Set(present.map(({ id }) => id));
  return rows.filter((row) => !ids.has(String(row.id)));
}

async function replaceRows(source: Database, sourceKey: Buffer, tx: Tx): Promise<number> {
  const reseal = (row: Row): Row =>
    Object.fromEntries(
      Object.entries(row).map(([column, value]) => [
        column,
        column.startsWith("sealed") && typeof value === "string"
          ? encrypt(runtime().dataKey, decrypt(sourceKey, value))
          : value,
      ]),
    );
  const tables = await tablesOf(source);
  for (const table of tables.toReversed()) {
    if (table.name !== "AuditEntry")
      await delegateOf(tx, table).deleteMany(table.name === "Setting" ? { where: { key: { not: DATA_KEY } } } : {});
  }
  let total = 0;
  for (const table of tables)
    total += await copyRows(table, source, tx, async (rows) => (await newRows(tx, table, rows)).map(reseal));
  return total;
}

/** All or nothing. Returns the number of rows read. */
export async function restore(file: string, { replace, key }: RestoreOptions): Promise<number> {
  if (!replace && (await db().user.count()) + (await db().stack.count()) > 0) {
    throw new UserError(
      "This installation already has data. Pass --replace to overwrite it, after making a backup of it.",
      "conflict",
    );
  }
  const scratch = await mkdtemp(join(cacheDir("restore"), "copy-"));
  let source: Database | undefined;
  try {
    const path = join(scratch, "backup.db");
    await copyFile(file, path).catch((error: unknown) => {
      throw new UserError(`Cannot read ${file}: ${messageOf(error)}`, "invalid", { cause: error });
    });
    await migrateSqlite(path).catch((error: unknown) => {
      throw isUserError(error) ? new UserError(error.message.replace(path, file), "invalid", { cause: error }) : error;
    });
    const opened = (source = await connectSqlite(path));
    const sourceKey = await backupDataKey(opened, file, key);
    return await db().$transaction(
      async (tx) => {
        const rows = await replaceRows(opened, sourceKey, tx);
        await audit(tx, SYSTEM, "installation.restored", { name: "backup" }, { rows });
        return rows;
      },
      { timeout: WHOLE_DATABASE_TIMEOUT_MS },
    );
  } finally {
    await source?.$disconnect();
    await rm(scratch, { recursive: true, force: true });
  }
}
