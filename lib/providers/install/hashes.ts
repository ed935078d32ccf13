/** The two hashes of a lock file: `zh:` is of a package's zip, and `h1:` is of the files in it. */
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, readdir, readFile, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { sha256 } from "../../secrets/encryption";
import { exclusively } from "./exclusive";

/** Go's directory hash, of each file's name and its SHA-256 in hex. */
export function h1Of(digests: Map<string, string>): string {
  const names = [...digests.keys()].sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  const summary = names.map((name) => `${digests.get(name)}  ${name}\n`).join("");
  return `h1:${createHash("sha256").update(summary).digest("base64")}`;
}

/** With forward slashes. A link counts as a file, as it does for Terraform. */
export async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const names = entries.map(async (entry) =>
    entry.isDirectory() ? (await filesIn(join(folder, entry.name))).map((it) => `${entry.name}/${it}`) : [entry.name],
  );
  return (await Promise.all(names)).flat().sort();
}

/** Changes whenever the file does. Nobody can set a file's ctime, so a record of it cannot be prepared elsewhere. */
export async function stampOf(file: string): Promise<string> {
  const { size, mtimeNs, ctimeNs, ino } = await stat(file, { bigint: true });
  return [file, size, mtimeNs, ctimeNs, ino].join("\n");
}

/** Remembers each file's SHA-256 on disk, because hashing a provider takes seconds. */
export class FileDigests {
  constructor(
    private readonly cacheDir: string,
    private readonly signal?: AbortSignal,
  ) {}

  async of(file: string): Promise<string> {
    const record = await this.recordOf(file);
    const recall = async (): Promise<string | undefined> =>
      /^[\da-f]{64}$/.exec(await readFile(record, "utf8").catch(() => ""))?.[0];
    const compute = async (): Promise<string> => {
      const hash = createHash("sha256");
      for await (const chunk of createReadStream(file, { signal: this.signal, highWaterMark: 1 << 20 })) {
        hash.update(chunk as Buffer);
      }
      return write(record, hash.digest("hex"));
    };
    return (await recall()) ?? exclusively(this.cacheDir, file, this.signal, async () => (await recall()) ?? compute());
  }

  /** For a file that was hashed while it was written. */
  async remember(file: string, digest: string): Promise<void> {
    await write(await this.recordOf(file), digest);
  }

  /** Undefined unless a zip with this hash was unpacked before. */
  async h1OfZip(zh: string): Promise<string | undefined> {
    return (await readFile(this.recordFor(zh), "utf8").catch(() => "")) || undefined;
  }

  async rememberZip({ zh, h1 }: { zh: string; h1: string }): Promise<void> {
    await write(this.recordFor(zh), h1);
  }

  private recordFor(key: string): string {
    return join(this.cacheDir, "digests", sha256(key));
  }

  private async recordOf(file: string): Promise<string> {
    return this.recordFor(await stampOf(file));
  }
}

async function write(record: string, digest: string): Promise<string> {
  await mkdir(dirname(record), { recursive: true, mode: 0o700 });
  await writeFile(record, digest);
  return digest;
}
