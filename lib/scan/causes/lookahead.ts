import { isUserError } from "../../base/user-error";
import { preloadBlobs } from "../../git/blobs";
import { type HistoryStep, walkHistory } from "../../git/history";
import type { Dependencies } from "./dependencies";

const BATCH_BYTES = 32 * 1024 * 1024;
const MAX_BATCH = 2000;

/** The history, with the file versions that the `latest` dependencies look inside fetched many commits at a time. */
export async function* historyWithFiles(
  gitDir: string,
  head: string,
  latest: () => Dependencies | undefined,
): AsyncGenerator<HistoryStep> {
  const batch: HistoryStep[] = [];
  async function* release(): AsyncGenerator<HistoryStep> {
    const changes = batch.flatMap((step) => step.changes.filter((change) => latest()?.looksInside(change)));
    const ids = changes.flatMap(({ older, newer }) => [older, newer].filter((id) => id !== undefined));
    // Files that were once far larger may not fit in one answer. They are then read one by one.
    await preloadBlobs(gitDir, ids).catch((error) => (isUserError(error) ? undefined : Promise.reject(error)));
    yield* batch.splice(0);
  }
  // The first commit says what is wanted, and most answers lie in the next few.
  let size = 1;
  for await (const step of walkHistory(gitDir, head)) {
    if (batch.push(step) < size) continue;
    yield* release();
    size = Math.min(size * 50, MAX_BATCH, Math.ceil(BATCH_BYTES / (latest()?.bytesRead || 1)));
  }
  yield* release();
}
