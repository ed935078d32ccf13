import { mkdir, open } from "node:fs/promises";
import { join } from "node:path";
import { pause } from "../../base/retry";
import { sha256 } from "../../secrets/encryption";

const POLL_MS = 50;

/**
 * Runs `work` while no other caller with this key does, in this process or another. The system frees the lock of a
 * process that dies. `work` gets a name that is safe in a path and is its own for that time.
 */
export async function exclusively<T>(
  cacheDir: string,
  key: string,
  signal: AbortSignal | undefined,
  work: (name: string) => Promise<T>,
): Promise<T> {
  const { tryLock } = await import("fs-native-extensions");
  const name = sha256(key);
  await mkdir(join(cacheDir, "locks"), { recursive: true, mode: 0o700 });
  const file = await open(join(cacheDir, "locks", name), "a");
  try {
    while (!tryLock(file.fd)) await pause(POLL_MS, signal);
    return await work(name);
  } finally {
    await file.close();
  }
}
