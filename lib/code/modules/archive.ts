import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { UserError } from "../../base/user-error";
import { askRegistry, type Registry } from "./registry";

const MAX_UNPACKED_BYTES = 200 * 1024 * 1024;

/** Unpacks a module's tar.gz, as private registries serve it. The folder appears whole or not at all. */
export async function unpackArchive(registry: Registry, url: URL, folder: string): Promise<void> {
  const { extract } = await import("tar");
  const response = await askRegistry(registry, url, MAX_UNPACKED_BYTES);
  await mkdir(dirname(folder), { recursive: true, mode: 0o700 });
  const draft = await mkdtemp(`${folder}-`);
  let size = 0;
  try {
    const unpack = extract({
      cwd: draft,
      strict: true,
      filter: (_, entry) => "type" in entry && entry.type === "File" && (size += entry.size) <= MAX_UNPACKED_BYTES,
    });
    await pipeline(Readable.from(response.body), unpack).catch((cause: unknown) => {
      throw new UserError(`${url.host} did not send a tar.gz archive`, "unavailable", { cause });
    });
    if (size > MAX_UNPACKED_BYTES) throw new UserError("its archive is larger than the limit of 200 MB", "limit");
    await rename(draft, folder).catch((error: unknown) => {
      if (!existsSync(folder)) throw error;
    });
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
