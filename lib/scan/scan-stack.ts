import { compareStack } from "./compare-stack";
import { publish } from "./publish/publish";
import type { ScanRequest, ScanResult } from "./types";

/** One read-only comparison of a stack's code, state and cloud, with every secret masked. */
export async function scanStack(request: ScanRequest): Promise<ScanResult> {
  return publish(await compareStack(request));
}
