import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { malformed, objectIn, together } from "../../event-records";
import type { Parsed } from "../../events";
import { parseRecord } from "./record";

/** Packed or unpacked. */
export const LARGEST_LOG_BYTES = 64 * 1024 * 1024;
export const LOG_TOO_LARGE = malformed(`A log file is larger than the limit of ${LARGEST_LOG_BYTES / 1024 / 1024} MB.`);

export async function parseLogFile(packed: Buffer): Promise<Parsed> {
  let bytes: Buffer;
  try {
    bytes = await promisify(gunzip)(packed, { maxOutputLength: LARGEST_LOG_BYTES });
  } catch (error) {
    return error instanceof RangeError ? LOG_TOO_LARGE : malformed("A log file is not a whole gzip file.");
  }
  const records = objectIn(bytes.toString())?.Records;
  return Array.isArray(records) ? together(records.map(parseRecord)) : malformed("A log file holds no records.");
}
