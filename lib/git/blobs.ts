import { execFileSync } from "node:child_process";
import { LRUCache } from "lru-cache";
import { gitBytes, gitEnvironment } from "./run";
import { MAX_FILE_BYTES } from "./source-tree";

// A blob's id is its content's hash, so one cache serves every repository.
const blobs = new LRUCache<string, Buffer>({ maxSize: 128 * 1024 * 1024, sizeCalculation: (blob) => blob.length + 1 });

export async function preloadBlobs(gitDir: string, ids: string[]): Promise<void> {
  const wanted = [...new Set(ids)].filter((id) => !blobs.has(id));
  if (wanted.length === 0) return;
  const output = await gitBytes(["cat-file", "--batch"], { gitDir, input: `${wanted.join("\n")}\n` });
  let at = 0;
  for (const id of wanted) {
    const start = output.indexOf("\n", at) + 1;
    const size = Number(output.toString("latin1", at, start - 1).split(" ")[2]);
    at = Number.isNaN(size) ? start : start + size + 1;
    if (!Number.isNaN(size)) blobs.set(id, Buffer.from(output.subarray(start, start + size)));
  }
}

export function readBlob(gitDir: string, id: string): Buffer {
  let blob = blobs.get(id);
  if (!blob) {
    const options = { env: gitEnvironment(), maxBuffer: MAX_FILE_BYTES + 1 };
    blobs.set(id, (blob = execFileSync("git", [`--git-dir=${gitDir}`, "cat-file", "blob", id], options)));
  }
  return blob;
}
