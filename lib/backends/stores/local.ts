import type { BigIntStats } from "node:fs";
import { open, readFile, readdir, rm, stat, writeFile, type FileHandle } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { UserError, isUserError } from "../../base/user-error";
import { absentState, checkStateSize } from "../../terraform/state-error";
import type { BackendDriver, LockedState, StateStore, StoredState } from "../contract";
import type { LocationOf } from "../location";
import { StateLocked, WriteConflict, parseLockInfo, type LockInfo } from "../lock-info";

const SKIPPED_FOLDERS = new Set([".git", ".terraform", "node_modules"]);

export const driver: BackendDriver<"local"> = {
  discover: ({ config }) => findStates(config.folder).catch(explain(`list ${config.folder}`)),
  open: (_, { path }) => localStore(path),
};

async function findStates(folder: string): Promise<LocationOf<"local">[]> {
  const found: LocationOf<"local">[] = [];
  const workspace = basename(dirname(folder)) === "terraform.tfstate.d" ? basename(folder) : "default";
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory() && !SKIPPED_FOLDERS.has(entry.name)) found.push(...(await findStates(path)));
    else if (entry.isFile() && entry.name.endsWith(".tfstate")) found.push({ type: "local", workspace, path });
  }
  return found;
}

function localStore(path: string): StateStore {
  const infoPath = join(dirname(path), `.${basename(path)}.lock.info`);
  const readHolder = () => readFile(infoPath, "utf8").catch(() => undefined);

  async function withFile<T>(use: (file: FileHandle) => Promise<T>): Promise<T | undefined> {
    const file = await open(path, "r")
      .catch(unlessAbsent)
      .catch(explain(`read ${path}`));
    return (
      file &&
      use(file)
        .catch(explain(`read ${path}`))
        .finally(() => file.close())
    );
  }

  async function lock(info: LockInfo): Promise<LockedState> {
    const { tryLock } = await import("fs-native-extensions");
    const file = await open(path, "r+")
      .catch(unlessAbsent)
      .catch(explain(`lock ${path}`));
    if (!file) throw absentState(path);
    try {
      if (!tryLock(file.fd)) throw new StateLocked(path, parseLockInfo(await readHolder()));
      await writeFile(infoPath, JSON.stringify(info), { mode: 0o600 });
    } catch (error) {
      await file.close();
      explain(`lock ${path}`)(error);
    }
    // The lock belongs to the file, not its name: a file that was deleted or renamed over is no longer the state.
    const read = async (): Promise<StoredState | undefined> => {
      const named = await stat(path).catch(unlessAbsent);
      if (named && named.ino !== (await file.stat()).ino) {
        throw new UserError(`${path} was replaced by another file while it was locked. Try again.`, "conflict");
      }
      return named && readAll(file, path);
    };
    return {
      read,
      async write(bytes, previous, observe) {
        if (!(await read())?.bytes.equals(previous.bytes)) throw new WriteConflict(path);
        await observe?.("put");
        await overwrite(file, bytes, previous.bytes.length).catch(explain(`write ${path}`));
      },
      release: () => rm(infoPath, { force: true }).finally(() => file.close()),
    };
  }

  return {
    read: () => withFile((file) => readAll(file, path)),
    async status() {
      const status = await withFile(async (file) => {
        // A killed Terraform leaves its lock's description behind, so only the kernel knows.
        const described = (await readHolder()) !== undefined;
        const locked = described && !(await import("fs-native-extensions")).tryLock(file.fd, { shared: true });
        return { version: versionOf(await file.stat({ bigint: true })), locked };
      });
      return status ?? { locked: false };
    },
    lock,
    async unlockAbandoned(info) {
      if (parseLockInfo(await readHolder()).ID === info.ID) await rm(infoPath, { force: true });
    },
  };
}

async function readAll(file: FileHandle, path: string): Promise<StoredState> {
  const stats = await file.stat({ bigint: true });
  if (!stats.isFile()) throw new UserError(`${path} is not a file. Name the state file itself.`);
  checkStateSize(Number(stats.size), path);
  const bytes = Buffer.alloc(Number(stats.size));
  let filled = 0;
  while (filled < bytes.length) {
    const { bytesRead } = await file.read(bytes, filled, bytes.length - filled, filled);
    if (bytesRead === 0) break;
    filled += bytesRead;
  }
  return { bytes: bytes.subarray(0, filled), version: versionOf(stats) };
}

/**
 * In place, since a renamed file would escape the lock. Room is claimed first with trailing spaces, so a full disk
 * leaves the old state valid, and the file is never empty, which Terraform would take for "no resources".
 */
async function overwrite(file: FileHandle, bytes: Buffer, oldSize: number): Promise<void> {
  const spaces = (count: number) => Buffer.alloc(Math.max(count, 0), " ");
  try {
    await writeAt(file, spaces(bytes.length - oldSize), oldSize);
    await file.sync();
  } catch (error) {
    await file.truncate(oldSize);
    throw error;
  }
  await writeAt(file, Buffer.concat([bytes, spaces(oldSize - bytes.length)]), 0);
  await file.truncate(bytes.length);
  await file.sync();
}

async function writeAt(file: FileHandle, bytes: Buffer, position: number): Promise<void> {
  for (let done = 0; done < bytes.length;) {
    done += (await file.write(bytes, done, bytes.length - done, position + done)).bytesWritten;
  }
}

function versionOf({ ino, size, mtimeNs }: BigIntStats): string {
  return `${ino}:${size}:${mtimeNs}`;
}

function unlessAbsent(error: NodeJS.ErrnoException): undefined {
  if (error.code === "ENOENT") return undefined;
  throw error;
}

const REASONS: Record<string, string> = {
  ENOENT: "it does not exist. Check the path",
  ENOTDIR: "it is not in a folder. Check the path",
  EISDIR: "it is a folder. Name the state file itself",
  EACCES: "permission was denied. Give the user that runs Suture access to it",
  EROFS: "the disk is read-only",
  ENOSPC: "the disk is full. Free some space and try again",
};

function explain(action: string): (error: unknown) => never {
  return (error) => {
    const code = isUserError(error) ? undefined : (error as NodeJS.ErrnoException).code;
    throw code ? new UserError(`Cannot ${action}: ${REASONS[code] ?? code}.`, "unavailable") : error;
  };
}
