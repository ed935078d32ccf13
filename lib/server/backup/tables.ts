import type { Database, Tx } from "../db/client";

export type Row = Record<string, unknown>;

export interface Table {
  name: string;
  key: string[];
}

interface Delegate {
  findMany(args: object): Promise<Row[]>;
  createMany(args: object): Promise<unknown>;
  deleteMany(args?: object): Promise<unknown>;
}

/** Meaningful only to the processes that are running now. */
const TRANSIENT = ["Lease", "RateWindow", "Task"];
const BATCH_BYTES = 4_000_000;
const BATCH_ROWS = 4000;

/** Read from a migrated SQLite database, so that a new model needs no change here. Parents come before children. */
export async function tablesOf(sqlite: Database): Promise<Table[]> {
  const names = async (sql: string, ...values: string[]): Promise<string[]> =>
    (await sqlite.$queryRawUnsafe<{ name: string }[]>(sql, ...values)).map(({ name }) => name);
  const ordered = new Map<string, Table>();
  async function add(name: string, path: string[]): Promise<void> {
    if (ordered.has(name) || path.includes(name)) return;
    for (const parent of await names(`SELECT "table" AS name FROM pragma_foreign_key_list(?)`, name))
      await add(parent, [...path, name]);
    ordered.set(name, {
      name,
      key: await names("SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk", name),
    });
  }
  for (const name of await names("SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB '[A-Z]*'"))
    await add(name, []);
  return [...ordered.values()].filter(({ name }) => !TRANSIENT.includes(name));
}

export function delegateOf(tx: Tx, { name }: Table): Delegate {
  return (tx as unknown as Record<string, Delegate>)[name[0]!.toLowerCase() + name.slice(1)]!;
}

export async function copyRows(
  table: Table,
  from: Tx,
  to: Tx,
  convert: (rows: Row[]) => Row[] | Promise<Row[]> = (rows) => rows,
): Promise<number> {
  const orderBy = table.key.map((column) => ({ [column]: "asc" }));
  // A row can be a few bytes or a whole state, so batches grow only while they stay small.
  for (let skip = 0, take = 1; ;) {
    const rows = await delegateOf(from, table).findMany({ orderBy, skip, take });
    if (rows.length === 0) return skip;
    skip += rows.length;
    // A Json column refuses a plain null; left out, it becomes one.
    const data = (await convert(rows)).map((row) =>
      Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)),
    );
    await delegateOf(to, table).createMany({ data });
    const bytes = rows
      .flatMap((row) => Object.values(row))
      .reduce<number>((sum, value) => sum + (typeof value === "string" ? value.length : 16), 0);
    take = bytes > BATCH_BYTES ? Math.ceil(take / 2) : Math.min(take * 2, BATCH_ROWS);
  }
}
