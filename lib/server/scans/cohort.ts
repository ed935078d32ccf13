const LONGEST_WAIT_MS = 1000;

let preparing = 0;
let waiting: (() => void)[] = [];

/**
 * A listing serves only the scans that read their state before it began. So a scan that is ready waits a moment for
 * those still reading theirs, and they all list the cloud together.
 */
export async function prepareTogether<T>(prepare: () => Promise<T>): Promise<T> {
  preparing += 1;
  let prepared: T;
  try {
    prepared = await prepare();
  } finally {
    preparing -= 1;
    if (preparing === 0) {
      for (const release of waiting) release();
      waiting = [];
    }
  }
  if (preparing > 0) {
    await new Promise<void>((resolve) => {
      waiting.push(resolve);
      setTimeout(resolve, LONGEST_WAIT_MS).unref();
    });
  }
  return prepared;
}
