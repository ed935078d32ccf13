import { randomBytes } from "node:crypto";
import { existsSync, linkSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../base/user-error";
import { decrypt, encrypt } from "../../secrets/encryption";
import type { Config } from "../config";
import { type Database, isUniqueViolation } from "./client";

/**
 * Secrets are encrypted with a data key, which the database holds encrypted with the installation's key. Rotation
 * therefore rewrites one row, and cannot be caught half done.
 */
export const DATA_KEY = "data-key";

const keyFile = (config: Config): string => join(config.dataDir, "encryption.key");

function parseKey(text: string, source: string): Buffer {
  const key = Buffer.from(text.trim(), "base64");
  if (key.length !== 32) {
    throw new UserError(`${source} must be 32 bytes in base64. Make one with: openssl rand -base64 32`);
  }
  return key;
}

function configuredKeys(config: Config): Buffer[] {
  if (config.encryptionKey) return [parseKey(config.encryptionKey, "SUTURE_ENCRYPTION_KEY")];
  // `.next` is left behind by a rotation that was interrupted.
  return [keyFile(config), `${keyFile(config)}.next`]
    .filter((path) => existsSync(path))
    .map((path) => parseKey(readFileSync(path, "utf8"), path));
}

function writeKey(path: string, key: Buffer): void {
  writeFileSync(path, `${key.toString("base64")}\n`, { mode: 0o600, flush: true });
}

function createKeyFile(config: Config): void {
  const draft = `${keyFile(config)}.${process.pid}`;
  writeKey(draft, randomBytes(32));
  try {
    // Of two processes starting together, the second must not replace the first one's key.
    linkSync(draft, keyFile(config));
  } catch (error) {
    if (!existsSync(keyFile(config))) throw error;
  } finally {
    rmSync(draft);
  }
}

export function unwrapDataKey(wrapped: string, config: Config): Buffer {
  const keys = configuredKeys(config);
  for (const key of keys) {
    try {
      return decrypt(key, wrapped);
    } catch {
      continue;
    }
  }
  throw new UserError(
    `${keys.length > 0 ? "The encryption key is not the one this database was written with" : "The encryption key is missing"}. ` +
      `Set SUTURE_ENCRYPTION_KEY to the original key, or put the original file back at ${keyFile(config)}. Nothing was changed.`,
  );
}

export async function loadDataKey(db: Database, config: Config): Promise<Buffer> {
  const stored = await db.setting.findUnique({ where: { key: DATA_KEY } });
  if (stored?.sealed) return unwrapDataKey(stored.sealed, config);
  if (configuredKeys(config).length === 0) createKeyFile(config);
  const sealed = encrypt(configuredKeys(config)[0]!, randomBytes(32));
  await db.setting.create({ data: { key: DATA_KEY, value: {}, sealed } }).catch((error: unknown) => {
    if (!isUniqueViolation(error)) throw error;
  });
  return loadDataKey(db, config);
}

/** Returns the key file's path when it holds the new key. */
export async function rotateKey(db: Database, config: Config, next: string | undefined): Promise<string | undefined> {
  if (config.encryptionKey && !next) {
    throw new UserError("Set SUTURE_NEW_ENCRYPTION_KEY to the new key. Make one with: openssl rand -base64 32");
  }
  const dataKey = await loadDataKey(db, config);
  const rewrap = (key: Buffer): Promise<unknown> =>
    db.setting.update({ where: { key: DATA_KEY }, data: { sealed: encrypt(key, dataKey) } });
  const key = next ? parseKey(next, "SUTURE_NEW_ENCRYPTION_KEY") : randomBytes(32);
  if (config.encryptionKey) return void (await rewrap(key));

  // Step back from an interrupted rotation first, so that `.next` is free to be overwritten.
  await rewrap(configuredKeys(config)[0]!);
  writeKey(`${keyFile(config)}.next`, key);
  await rewrap(key);
  renameSync(`${keyFile(config)}.next`, keyFile(config));
  return keyFile(config);
}
