import { compare } from "./compare";
import { publish } from "./publish/publish";
import type { ScanResult } from "./types";

/** `compare`, as a report with every secret masked. */
export async function scanStack(...request: Parameters<typeof compare>): Promise<ScanResult> {
  return publish(await compare(...request));
}
