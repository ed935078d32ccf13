import { readFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { packageRoot } from "../../../lib/base/package-root";
import { openSqlite } from "../../../lib/server/db/client";

/** Gives an empty PostgreSQL database the migrations and the rows of a SQLite file, as that release would have. */
export async function copyToPostgres(file: string, connectionString: string) {
  const source = await openSqlite(file);
  const target = new pg.Client({ connectionString, options: "-c timezone=UTC" });
  await target.connect();
  const rowsOf = async (query: string) => (await source.execute(query)).rows;
  try {
    const [history] = await rowsOf(`SELECT sql FROM sqlite_master WHERE name = '_prisma_migrations'`);
    await target.query(String(history.sql));
    for (const { migration_name } of await rowsOf("SELECT migration_name FROM _prisma_migrations ORDER BY 1")) {
      const script = join(packageRoot(), "prisma/migrations/postgresql", String(migration_name), "migration.sql");
      await target.query(readFileSync(script, "utf8"));
    }
    // Foreign keys are not checked, so the tables can go in any order.
    await target.query("SET session_replication_role = replica");
    for (const { name } of await rowsOf(
      `SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'`,
    )) {
      const { columns, rows } = await source.execute(`SELECT * FROM "${name}"`);
      const insert = `INSERT INTO "${name}" (${columns.map((column) => `"${column}"`)}) VALUES (${columns.map((_, at) => `$${at + 1}`)})`;
      for (const row of rows) {
        const values = columns.map((column) => row[column]);
        await target.query(
          insert,
          values.map((value) => (value instanceof ArrayBuffer ? Buffer.from(value) : value)),
        );
      }
    }
  } finally {
    source.close();
    await target.end();
  }
}
