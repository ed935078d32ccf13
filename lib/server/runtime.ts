import { createHmac } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { ProviderPool } from "../providers/types";
import { decrypt, encrypt } from "../secrets/encryption";
import type { Config } from "./config";
import { connectDatabase, type Database, type Tx } from "./db/client";
import { loadDataKey } from "./db/data-key";
import { migrate } from "./db/migrate";
import { openQueue, type Queue } from "./jobs/queue";

export interface Runtime {
  config: Config;
  db: Database;
  dataKey: Buffer;
  queue: Queue;
  /** Opened by the first full scan. */
  providers?: ProviderPool;
}

let current: Runtime | undefined;

/** Migrates and connects. A process holds one runtime. */
export async function openRuntime(config: Config): Promise<Runtime> {
  mkdirSync(config.dataDir, { recursive: true, mode: 0o700 });
  await migrate(config);
  const db = await connectDatabase(config);
  try {
    current = { config, db, dataKey: await loadDataKey(db, config), queue: await openQueue(config) };
  } catch (error) {
    await db.$disconnect();
    throw error;
  }
  return current;
}

export async function closeRuntime(): Promise<void> {
  await current?.queue.close();
  await current?.providers?.close();
  await current?.db.$disconnect();
  current = undefined;
}

export function runtime(): Runtime {
  if (!current) throw new Error("The runtime is not open.");
  return current;
}

export function db(): Database {
  return runtime().db;
}

/** Use only `tx` inside: on SQLite, `db()` would wait for this very transaction. Keep network calls out of it. */
export function transaction<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
  return db().$transaction(work);
}

/** Encrypts any JSON value for a `sealed…` column. */
export function seal(value: unknown): string {
  return encrypt(runtime().dataKey, JSON.stringify(value));
}

export function unseal<T>(sealed: string): T;
export function unseal<T>(sealed: string | null | undefined): T | undefined;
export function unseal<T>(sealed: string | null | undefined): T | undefined {
  return sealed ? (JSON.parse(decrypt(runtime().dataKey, sealed).toString()) as T) : undefined;
}

/** Short, and the same for the same text, which cannot be guessed from it without the installation's key. */
export function keyedDigest(text: string): string {
  return createHmac("sha256", runtime().dataKey).update(text).digest("base64url").slice(0, 16);
}

/** A folder on this machine whose content can be rebuilt. */
export function cacheDir(name: string): string {
  const folder = join(runtime().config.dataDir, "cache", name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

export function isSandbox(): boolean {
  return runtime().config.sandboxEndpoint !== undefined;
}
