import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { ConnectionInfo } from "@prisma/driver-adapter-utils";
import type { Client } from "@libsql/client";
import type { Config } from "../config";
import { log } from "../log";
import type { Prisma, PrismaClient } from "./generated/sqlite/client";

export type * from "./generated/sqlite/client";
export type Database = PrismaClient;
/** The database, or a transaction on it. */
export type Tx = Prisma.TransactionClient;

const BUSY_TIMEOUT_MS = 30_000;
const transactionOptions = { maxWait: 60_000, timeout: 120_000 };

export function sqlitePath(config: Config): string {
  return join(config.dataDir, "suture.db");
}

export async function openSqlite(path: string): Promise<Client> {
  const { createClient } = await import("@libsql/client");
  return createClient({ url: pathToFileURL(path).href, timeout: BUSY_TIMEOUT_MS });
}

export async function connectDatabase(config: Config): Promise<Database> {
  return config.databaseUrl ? connectPostgres(config.databaseUrl) : connectSqlite(sqlitePath(config));
}

async function connectPostgres(connectionString: string): Promise<Database> {
  const [{ PrismaPg }, { PrismaClient }] = await Promise.all([
    import("@prisma/adapter-pg"),
    import("./generated/postgresql/client"),
  ]);
  const lost = (err: Error): void => log.warn({ err }, "database connection lost");
  const adapter = new PrismaPg(
    { connectionString, connectionTimeoutMillis: 30_000 },
    { onPoolError: lost, onConnectionError: lost },
  );
  // Both clients come from one schema; PostgreSQL's only adds options that we do not use.
  return new PrismaClient({ adapter, transactionOptions, errorFormat: "minimal" }) as unknown as Database;
}

export async function connectSqlite(path: string): Promise<Database> {
  const [{ PrismaLibSql }, { PrismaClient }] = await Promise.all([
    import("@prisma/adapter-libsql"),
    import("./generated/sqlite/client"),
  ]);
  const client = withImmediateTransactions(await openSqlite(path));
  const factory = Object.assign(new PrismaLibSql({ url: pathToFileURL(path).href }), { createClient: () => client });
  // Prisma assumes the 999 parameters of old SQLite, which a role's list of stacks can pass.
  const getConnectionInfo = (): ConnectionInfo => ({ maxBindValues: 32_766, supportsRelationJoins: false });
  const connect = factory.connect.bind(factory);
  const adapter = Object.assign(factory, {
    connect: async () => Object.assign(await connect(), { getConnectionInfo }),
  });
  return new PrismaClient({ adapter, transactionOptions, errorFormat: "minimal" });
}

/**
 * Prisma begins deferred transactions, which fail at once, instead of waiting, when another process writes between
 * their first read and first write. libSQL also abandons a connection for each. Prisma's adapter already keeps other
 * statements out during a transaction, so the one connection can serve.
 */
function withImmediateTransactions(client: Client): Client {
  const rollback = async (): Promise<void> => void (await client.execute("ROLLBACK").catch(() => {}));
  const transaction = async (): Promise<unknown> => {
    await client.execute("BEGIN IMMEDIATE");
    return {
      execute: client.execute.bind(client),
      rollback,
      commit: () =>
        client.execute("COMMIT").catch(async (error: unknown) => {
          await rollback();
          throw error;
        }),
    };
  };
  return Object.assign(client, { transaction });
}

export function isUniqueViolation(error: unknown): boolean {
  return error instanceof Error && "code" in error && error.code === "P2002";
}

/** For a Json column. Drops `undefined`, which Prisma's types refuse. */
export function toJson(value: unknown): Prisma.InputJsonValue {
  return JSON.parse(JSON.stringify(value)) as Prisma.InputJsonValue;
}
