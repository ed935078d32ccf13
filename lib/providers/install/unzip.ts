import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import { pipeline } from "node:stream/promises";
import { isUserError, messageOf, UserError } from "../../base/user-error";

export const MAX_PACKAGE_BYTES = 4 * 1024 ** 3;
const MAX_FILES = 1000;

export function tooLarge(label: string): UserError {
  return new UserError(`${label} is over the limit of 4 GB or 1,000 files. Check that it is a provider.`, "limit");
}

/**
 * Unpacks plain files only, and gives the SHA-256 of each. yauzl refuses a name that leaves the folder, and an entry
 * that is longer than it claims.
 */
export async function unzip(
  zip: string,
  folder: string,
  label: string,
  signal?: AbortSignal,
): Promise<Map<string, string>> {
  const { default: yauzl } = await import("yauzl");
  const digests = new Map<string, string>();
  let bytes = 0;
  try {
    const archive = await yauzl.openPromise(zip);
    for await (const entry of archive.eachEntry()) {
      bytes += entry.uncompressedSize;
      if (bytes > MAX_PACKAGE_BYTES || archive.entryCount > MAX_FILES) throw tooLarge(label);
      if (entry.fileName.endsWith("/")) continue;
      const name = posix.normalize(entry.fileName);
      const hash = createHash("sha256");
      await mkdir(dirname(join(folder, name)), { recursive: true });
      await pipeline(
        await archive.openReadStreamPromise(entry),
        async function* (chunks: AsyncIterable<Buffer>) {
          for await (const chunk of chunks) {
            hash.update(chunk);
            yield chunk;
          }
        },
        createWriteStream(join(folder, name), { flags: "wx", mode: 0o755 }),
        { signal },
      );
      digests.set(name, hash.digest("hex"));
    }
  } catch (cause) {
    if (isUserError(cause)) throw cause;
    throw new UserError(`${label} could not be unpacked: ${messageOf(cause)}.`, "unavailable", { cause });
  }
  return digests;
}
