import type { CloudSession } from "../../clouds";

/** One way to change one resource: its provider, or our own calls. It has just read the resource. */
export interface Mender {
  /** For the calls that are made even after a failure. */
  session?: CloudSession;
  /** After a failure, the same plan can tell how far it came, and go on. */
  isRepeatable: boolean;
  isDone(): boolean;
  /** Goes stale if someone else has changed it. With `wasBegun`, an earlier run may have changed a part. */
  expectUntouched(wasBegun: boolean): Promise<void>;
  /** Calls `begin` before each step. `resumeAt` is the step that was interrupted. */
  change(begin: (label: string, index: number) => Promise<void>, resumeAt?: number): Promise<void>;
  /** Reads it again. Undefined when it has the wanted values. */
  whatDiffers(): Promise<string | undefined>;
}
