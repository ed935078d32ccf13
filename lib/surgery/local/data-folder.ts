/** Where the command line keeps journals and backups. */
import { createHash, randomBytes, randomUUID } from "node:crypto";
import { link, mkdir, open, readFile, readdir, rename, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { UserError } from "../../base/user-error";
import { decrypt, encrypt } from "../../secrets/encryption";
import type { Journal, JournalEntry, Vault } from "../execute/journal";

export class DataFolder {
  readonly path = join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "suture");
  private key?: Promise<Buffer>;

  readonly vault: Vault = {
    put: async (planId, item, bytes) => this.write(this.fileOf(planId, `${item}.enc`), await this.seal(bytes)),
    get: async (planId, item) => {
      const sealed = await readIfPresent(this.fileOf(planId, `${item}.enc`));
      return sealed === undefined ? undefined : this.unseal(sealed, "The backup");
    },
  };

  fileOf(planId: string, name: string): string {
    return join(this.path, "surgeries", planId, name);
  }

  /** A line that a crash cut short is skipped: its step had not begun. */
  journal(planId: string): Journal {
    const file = this.fileOf(planId, "journal.jsonl");
    return {
      entries: async () =>
        ((await readIfPresent(file)) ?? "").split("\n").flatMap((line) => {
          try {
            return [JSON.parse(line) as JournalEntry];
          } catch {
            return [];
          }
        }),
      append: (entry) => this.guarded(() => writeDurably(file, `\n${JSON.stringify(entry)}`, "a")),
    };
  }

  async seal(plain: Buffer | string): Promise<string> {
    return encrypt(await (this.key ??= this.readKey()), plain);
  }

  async unseal(sealed: string, what: string): Promise<Buffer> {
    const key = await (this.key ??= this.readKey());
    try {
      return decrypt(key, sealed);
    } catch (cause) {
      const fix = "Run this where the plan was made, or set the same SUTURE_ENCRYPTION_KEY in both places";
      throw new UserError(`${what} cannot be decrypted with this machine's key. ${fix}.`, "invalid", { cause });
    }
  }

  /** Whole or not at all. */
  write(file: string, text: string): Promise<void> {
    return this.guarded(async () => {
      const draft = `${file}.${randomUUID()}`;
      try {
        await writeDurably(draft, text, "wx");
        await rename(draft, file);
        await syncFolder(dirname(file));
      } finally {
        await rm(draft, { force: true });
      }
    });
  }

  async list(folder: string): Promise<string[]> {
    return readdir(folder).catch(() => []);
  }

  async guarded<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (!code) throw error;
      const fix = code === "ENOSPC" ? "The disk is full" : "Set XDG_DATA_HOME to a folder that you can write";
      throw new UserError(
        `Cannot write to ${this.path}, where journals and backups go (${code}). ${fix}.`,
        "unavailable",
        { cause: error },
      );
    }
  }

  private async readKey(): Promise<Buffer> {
    const file = join(this.path, "surgery.key");
    let text = process.env.SUTURE_ENCRYPTION_KEY || (await readIfPresent(file));
    if (!text) {
      // Linked into place, so that of two first runs both end up with the winner's key.
      const draft = `${file}.${randomUUID()}`;
      await this.write(draft, randomBytes(32).toString("base64"));
      await link(draft, file).catch(() => {});
      await rm(draft);
      await syncFolder(this.path);
      text = await this.guarded(() => readFile(file, "utf8"));
    }
    return createHash("sha256").update(text.trim()).digest();
  }
}

async function readIfPresent(file: string): Promise<string | undefined> {
  return readFile(file, "utf8").catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT" || error.code === "ENOTDIR") return undefined;
    throw new UserError(`Cannot read ${file} (${error.code}).`, "unavailable", { cause: error });
  });
}

async function writeDurably(file: string, text: string, flags: "a" | "wx"): Promise<void> {
  const created = await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const handle = await open(file, flags, 0o600);
  try {
    await handle.writeFile(text);
    await handle.sync();
  } finally {
    await handle.close();
  }
  await syncFolder(dirname(file));
  if (created) await syncFolder(dirname(created));
}

/** Makes a new name durable. Windows cannot open a folder, and does not need to. */
async function syncFolder(folder: string): Promise<void> {
  if (process.platform === "win32") return;
  const handle = await open(folder, "r");
  await handle.sync().finally(() => handle.close());
}
