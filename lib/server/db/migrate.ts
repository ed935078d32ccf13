import { randomUUID } from "node:crypto";
import { chmodSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../base/package-root";
import { messageOf, UserError } from "../../base/user-error";
import { sha256 } from "../../secrets/encryption";
import type { Config } from "../config";
import { log } from "../log";
import { openSqlite, sqlitePath } from "./client";

const HISTORY_TABLE = `CREATE TABLE IF NOT EXISTS "_prisma_migrations" (
  "id" VARCHAR(36) PRIMARY KEY NOT NULL, "checksum" VARCHAR(64) NOT NULL, "finished_at" TIMESTAMPTZ,
  "migration_name" VARCHAR(255) NOT NULL, "logs" TEXT, "rolled_back_at" TIMESTAMPTZ,
  "started_at" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP, "applied_steps_count" INTEGER NOT NULL DEFAULT 0)`;
const READ_HISTORY = `SELECT "migration_name" FROM "_prisma_migrations"`;
const ADVISORY_LOCK = 7_378_873;

/** The SQL still to run, each with the row that records it. */
function pendingScripts(dialect: "sqlite" | "postgresql", history: Record<string, unknown>[]): string[] {
  const folder = join(packageRoot(), "prisma", "migrations", dialect);
  const known = readdirSync(folder).filter((name) => /^\d+_\w+$/.test(name));
  const applied = history.map((row) => String(row.migration_name));
  const unknown = applied.find((name) => !known.includes(name));
  if (unknown) {
    throw new UserError(
      `This database was written by a newer Suture (it has the migration ${unknown}). Upgrade Suture, or restore a backup made before the upgrade.`,
    );
  }
  return known
    .filter((name) => !applied.includes(name))
    .sort()
    .map((name) => {
      const sql = readFileSync(join(folder, name, "migration.sql"), "utf8");
      return `${sql};
        INSERT INTO "_prisma_migrations" ("id", "checksum", "migration_name", "finished_at", "applied_steps_count")
        VALUES ('${randomUUID()}', '${sha256(sql)}', '${name}', CURRENT_TIMESTAMP, 1);`;
    });
}

export async function migrate(config: Config): Promise<void> {
  await (config.databaseUrl ? migratePostgres(config.databaseUrl) : migrateSqlite(sqlitePath(config), config.dataDir));
}

/** `backupDir` is left out only for a file that is itself a throwaway copy. */
export async function migrateSqlite(path: string, backupDir?: string): Promise<void> {
  const client = await openSqlite(path);
  try {
    chmodSync(path, 0o600);
    await client.execute("PRAGMA journal_mode = WAL");
    await client.execute(HISTORY_TABLE);
    const history = (await client.execute(READ_HISTORY)).rows;
    if (pendingScripts("sqlite", history).length === 0) return;
    if (history.length > 0 && backupDir) {
      const copy = join(backupDir, "backups", `before-migration-${Date.now()}-${process.pid}.db`);
      mkdirSync(join(backupDir, "backups"), { recursive: true, mode: 0o700 });
      await client.execute({ sql: "VACUUM INTO ?", args: [copy] });
      log.info({ copy }, "backed up the database before migrating");
    }
    // A migration rebuilds a table by dropping it, which must not cascade. The pragma is ignored inside a transaction.
    await client.execute("PRAGMA foreign_keys = OFF");
    const transaction = await client.transaction("write");
    try {
      for (const script of pendingScripts("sqlite", (await transaction.execute(READ_HISTORY)).rows)) {
        await transaction.executeMultiple(script);
      }
      await transaction.commit();
    } finally {
      transaction.close();
    }
  } catch (error) {
    if (!/SQLITE_(NOTADB|CORRUPT)/.test(messageOf(error))) throw error;
    throw new UserError(`${path} is damaged or is not a Suture database. Restore it from a backup.`, "invalid", {
      cause: error,
    });
  } finally {
    client.close();
  }
}

async function migratePostgres(connectionString: string): Promise<void> {
  const { default: pg } = await import("pg");
  const client = new pg.Client({ connectionString, connectionTimeoutMillis: 15_000 });
  await client.connect().catch((error: unknown) => {
    throw new UserError(`Cannot connect to PostgreSQL: ${messageOf(error)}. Check DATABASE_URL.`, "unavailable", {
      cause: error,
    });
  });
  try {
    await client.query(`BEGIN; SELECT pg_advisory_xact_lock(${ADVISORY_LOCK}); ${HISTORY_TABLE}`);
    for (const script of pendingScripts("postgresql", (await client.query(READ_HISTORY)).rows)) {
      await client.query(script);
    }
    await client.query("COMMIT");
  } finally {
    await client.end();
  }
}
