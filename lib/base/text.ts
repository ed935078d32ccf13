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

export const IS_UTF16 = "This is UTF-16. Save it as UTF-8.";
export const NOT_UTF8 = "This is not UTF-8. Save it as UTF-8.";

/** By its byte order mark, or by the zero byte beside each of its first letters. Also for text misread as UTF-8. */
export function isUtf16(source: Buffer | string): boolean {
  const start = typeof source === "string" ? source.slice(0, 4) : source.toString("latin1", 0, 4);
  const zeros = [...start].map((unit) => (unit === "\0" ? "0" : "x")).join("");
  return (
    /^(\xff\xfe|\xfe\xff)/.test(start) ||
    zeros === "x0x0" ||
    zeros === "0x0x" ||
    (start.startsWith("\uFFFD\uFFFD") && zeros.includes("0"))
  );
}

/** For what PowerShell's `>` wrote, which is UTF-16 with a byte order mark. Other bytes pass through. */
export function fromPowerShell(bytes: Buffer): Buffer {
  return bytes[0] === 0xff && bytes[1] === 0xfe ? Buffer.from(bytes.toString("utf16le")) : bytes;
}

/** The text without its byte order mark. Throws a `UserError` that names the file and line unless it is UTF-8. */
export function decodeText(bytes: Buffer, name: string): string {
  if (isUtf16(bytes)) throw new UserError(`${name}:1: ${IS_UTF16}`);
  if (isUtf8(bytes)) return stripBom(bytes.toString());
  const lines = bytes.toString("latin1").split("\n");
  const line = lines.findIndex((text) => !isUtf8(Buffer.from(text, "latin1"))) + 1;
  throw new UserError(`${name}:${line}: ${NOT_UTF8}`);
}

/** Fails as `readFileSync` does when the file cannot be opened. */
export function readTextFile(path: string, name = path): string {
  return decodeText(readFileSync(path), name);
}
