/**
 * The database is the record of pending work, and the queue only wakes a worker. So `run` may be called for work that
 * is finished or was interrupted, and must read its rows to decide. It never runs twice at once for one id.
 */
export interface Job {
  name: string;
  concurrency: () => number;
  /** The ids with unfinished work, whether waiting or left behind by a worker that died. */
  due(): Promise<string[]>;
  /** Resolves to the function to call after the run, or to undefined when this id must wait although a slot is free. */
  admit?(id: string): Promise<(() => void) | undefined>;
  /** Whether Ctrl-C may cut a run short. */
  interruptible?: boolean;
  /** `signal` aborts when this worker has lost the id to another, which is then doing the work, or is interrupted. */
  run(id: string, signal: AbortSignal): Promise<void>;
}
