/** The one reader of text files. */
import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { UserError } from "./user-error";

const BOM = "\uFEFF";

export function bomLength(text: string): number {
  return text.startsWith(BOM) ? 1 : 0;
}

export function stripBom(text: string): string {
  return text.slice(bomLength(text));
}

/** By its byte order mark, or by the zero byte beside each of its first letters. */
export function utf16Order(bytes: Uint8Array): "le" | "be" | undefined {
  const [a, b, c, d] = bytes;
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return "le";
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return "be";
  return undefined;
}

export function refuseUtf16(bytes: Uint8Array, name: string): void {
  if (utf16Order(bytes)) throw new UserError(`${name}:1: This is UTF-16. Save it as UTF-8.`);
}

/** The text without its byte order mark. Throws a `UserError` that names the file and line unless it is UTF-8. */
export function decodeText(bytes: Buffer, name: string): string {
  refuseUtf16(bytes, name);
  if (isUtf8(bytes)) return stripBom(bytes.toString());
  const lines = bytes.toString("latin1").split("\n");
  const line = lines.findIndex((text) => !isUtf8(Buffer.from(text, "latin1"))) + 1;
  throw new UserError(`${name}:${line}: This is not UTF-8. Save it as UTF-8.`);
}

/** Fails as `readFileSync` does when the file cannot be opened. */
export function readTextFile(path: string, name = path): string {
  return decodeText(readFileSync(path), name);
}
