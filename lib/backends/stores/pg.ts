import pg from "pg";
import { currentSignal, unlessAborted } from "../../base/cancel";
import { unreachable } from "../../base/unreachable";
import { UserError, isUserError } from "../../base/user-error";
import { STATE_LIMITS, absentState, checkStateSize } from "../../terraform/state-error";
import { md5 } from "../checksum";
import type { BackendOf } from "../config";
import type { BackendDriver, LockedState, StateStore, StoredState } from "../contract";
import { describeLocation, type LocationOf } from "../location";
import { StateLocked, WriteConflict } from "../lock-info";

type Query = <Row extends pg.QueryResultRow>(sql: string, ...values: unknown[]) => Promise<Row[]>;

interface Session {
  query: Query;
  close(): Promise<void>;
}

export const driver: BackendDriver<"pg"> = {
  discover: (backend) =>
    withSession(backend, async (query) => {
      // Each root module has a schema of its own, so one database often holds many.
      const tables = await query<{ schema: string; table: string }>(
        `SELECT table_schema AS schema, table_name AS table FROM information_schema.columns
         WHERE table_name = $1 AND column_name = 'data' AND ($2::text IS NULL OR table_schema = $2) ORDER BY 1`,
        backend.config.table,
        backend.config.schema ?? null,
      );
      const found: LocationOf<"pg">[] = [];
      for (const table of tables) {
        const rows = await query<{ name: string }>(`SELECT name FROM ${tableName(table)} ORDER BY name`);
        found.push(...rows.map(({ name }) => ({ type: "pg" as const, workspace: name, ...table })));
      }
      return found;
    }),
  open: pgStore,
};

function pgStore(backend: BackendOf<"pg">, location: LocationOf<"pg">): StateStore {
  const label = describeLocation(location);
  const table = tableName(location);
  const name = location.workspace;

  async function read(query: Query): Promise<StoredState | undefined> {
    const [row] = await query<{ size: number; data: string | null }>(
      `SELECT octet_length(data) AS size, CASE WHEN octet_length(data) <= $2 THEN data END AS data
       FROM ${table} WHERE name = $1`,
      name,
      STATE_LIMITS.bytes,
    );
    if (!row) return undefined;
    checkStateSize(row.size, label);
    const bytes = Buffer.from(row.data ?? "");
    return { bytes, version: md5(bytes) };
  }

  async function lock(): Promise<LockedState> {
    const { query, close } = await connect(backend);
    const tryLock = async (key: string) => {
      const [row] = await query<{ taken: boolean }>("SELECT pg_try_advisory_lock($1::bigint) AS taken", key);
      if (!row?.taken) throw new StateLocked(label);
    };
    try {
      const [row] = await query<{ id: string }>(`SELECT id FROM ${table} WHERE name = $1`, name);
      if (!row) throw absentState(label);
      await tryLock(row.id);
      // Whoever is creating a workspace holds one of these, Terraform's or OpenTofu's, in place of a row's lock.
      for (const key of ["-1", `-${fnv1(`${location.schema}\0${location.table}`)}`]) {
        await tryLock(key);
        await query("SELECT pg_advisory_unlock($1::bigint)", key);
      }
      return {
        read: () => read(query),
        async write(bytes, previous, observe) {
          await observe?.("put");
          const sql = `UPDATE ${table} SET data = $1 WHERE id = $2 AND md5(data) = $3 RETURNING id`;
          if ((await query(sql, bytes.toString(), row.id, previous.version)).length === 0)
            throw new WriteConflict(label);
        },
        release: () => query("SELECT pg_advisory_unlock_all()").then(close, close),
      };
    } catch (error) {
      await close();
      throw error;
    }
  }

  return {
    read: () => withSession(backend, read),
    status: () =>
      withSession(backend, async (query) => {
        const [row] = await query<{ version: string; locked: boolean }>(
          `SELECT md5(data) AS version, EXISTS (
             SELECT FROM pg_locks WHERE locktype = 'advisory' AND granted AND objsubid = 1
             AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
             AND ((classid::bigint << 32) | objid::bigint) = state.id) AS locked
           FROM ${table} AS state WHERE name = $1`,
          name,
        );
        return row ?? { locked: false };
      }),
    lock,
    // The lock ended with its holder's connection.
    unlockAbandoned: async () => {},
  };
}

function tableName({ schema, table }: { schema: string; table: string }): string {
  return `${pg.escapeIdentifier(schema)}.${pg.escapeIdentifier(table)}`;
}

function fnv1(text: string): number {
  return Buffer.from(text).reduce((hash, byte) => (Math.imul(hash, 16777619) ^ byte) >>> 0, 2166136261);
}

async function withSession<T>(backend: BackendOf<"pg">, use: (query: Query) => Promise<T>): Promise<T> {
  const { query, close } = await connect(backend);
  return unlessAborted(use(query)).finally(close);
}

async function connect({ secrets }: BackendOf<"pg">): Promise<Session> {
  try {
    const connectionString = secrets.connectionString && asUrl(secrets.connectionString);
    const client = new pg.Client({ connectionString, connectionTimeoutMillis: 15_000, query_timeout: 300_000 });
    // A dropped connection also fails the next query, which is where it is reported.
    client.on("error", () => {});
    await unlessAborted(client.connect()).catch((error: unknown) => {
      client.connection.stream.destroy();
      throw error;
    });
    return {
      query: (sql, ...values) => client.query(sql, values).then((result) => result.rows, explain),
      close: () => client.end(),
    };
  } catch (error) {
    explain(error);
  }
}

/** Terraform takes libpq's `host=… dbname=…` form too, and libpq's meaning of `sslmode`. */
function asUrl(text: string): string {
  if (/^postgres(ql)?:\/\//.test(text)) return `${text}${text.includes("?") ? "&" : "?"}uselibpqcompat=true`;
  const pairs = [...text.matchAll(/(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|(\S+))/g)];
  if (pairs.length === 0) throw new UserError("Write the connection string as postgres://user:password@host/database.");
  const settings = new URLSearchParams(
    pairs.map(([, key, quoted, bare]) => [key!, bare ?? quoted!.replace(/\\(.)/g, "$1")]),
  );
  return asUrl(`postgres:///${encodeURIComponent(settings.get("dbname") ?? "")}?${settings}`);
}

const REASONS: Record<string, string> = {
  "28P01": "the password was rejected",
  "28000": "the user may not connect",
  "3D000": "the database does not exist",
  "42P01": "the table of states does not exist; check the schema's name",
  "42501": "the user may not use the table of states",
  ERR_INVALID_URL: "the connection string is not a valid URL",
};

function explain(error: unknown): never {
  currentSignal()?.throwIfAborted();
  if (isUserError(error)) throw error;
  const { code, message } = error as NodeJS.ErrnoException;
  // The server's own words are plain enough. The driver's are not.
  const reason = REASONS[code ?? ""] ?? (error instanceof pg.DatabaseError ? message : undefined);
  if (!reason) throw unreachable("the PostgreSQL backend", error);
  throw new UserError(`Cannot use the PostgreSQL backend: ${reason}.`, "unavailable", { cause: error });
}
