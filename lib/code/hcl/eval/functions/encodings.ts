import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { asText } from "../values/convert";
import { mapping, sequence, text, Undecidable, type Value } from "../values/value";
import { computes, fail, type FunctionTable } from "./define";

/** Each also has a twin that reads a file, such as `filemd5`. */
export const DIGESTS: Record<string, (bytes: Buffer) => string> = Object.fromEntries(
  ["md5", "sha1", "sha256", "sha512", "base64sha256", "base64sha512"].map((name) => [
    name,
    (bytes: Buffer) =>
      createHash(name.replace("base64", ""))
        .update(bytes)
        .digest(name.startsWith("base64") ? "base64" : "hex"),
  ]),
);

const NAMESPACES = new Map(Object.entries({ dns: "0", url: "1", oid: "2", x500: "4" }));
const CSV_FIELD = /(?:"((?:[^"]|"")*)"|([^",\n]*))(,|\n|$)/y;

export function utf8(bytes: Buffer): string {
  return isUtf8(bytes) ? bytes.toString() : fail("the bytes are not UTF-8");
}

function fromBase64(value: Value): Buffer {
  const encoded = asText(value).replace(/[\r\n]/g, "");
  const isValid = encoded.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(encoded);
  return isValid ? Buffer.from(encoded, "base64") : fail("the text is not Base64");
}

function encodingOf(name: Value): BufferEncoding {
  const encoding = asText(name).toLowerCase();
  if (encoding === "utf-8" || encoding === "utf-16le") return encoding;
  throw new Undecidable("Suture converts only UTF-8 and UTF-16LE");
}

function csvRows(source: string): string[][] {
  const content = source.replaceAll("\r\n", "\n");
  const rows: string[][] = [];
  let row: string[] = [];
  for (CSV_FIELD.lastIndex = 0; CSV_FIELD.lastIndex < content.length || row.length > 0;) {
    const [whole, quoted, bare, end] = CSV_FIELD.exec(content) ?? fail("a quote is misplaced");
    if (whole !== "\n" || row.length > 0) row.push(quoted?.replaceAll('""', '"') ?? bare!);
    if (end === "," || row.length === 0) continue;
    rows.push(row);
    row = [];
  }
  return rows;
}

export const encodingFunctions: FunctionTable = {
  ...Object.fromEntries(
    Object.entries(DIGESTS).map(([name, digest]) => [
      name,
      computes(1, ([value]) => digest(Buffer.from(asText(value)))),
    ]),
  ),
  base64encode: computes(1, ([value]) => Buffer.from(asText(value)).toString("base64")),
  base64decode: computes(1, ([value]) => utf8(fromBase64(value))),
  textencodebase64: computes(2, ([value, name]) => Buffer.from(asText(value), encodingOf(name)).toString("base64")),
  textdecodebase64: computes(2, ([value, name]) => fromBase64(value).toString(encodingOf(name))),
  urlencode: computes(1, ([value]) =>
    Array.from(Buffer.from(asText(value)), (byte) => {
      const character = String.fromCharCode(byte);
      if (/[\w.~-]/.test(character)) return character;
      return character === " " ? "+" : `%${byte.toString(16).toUpperCase().padStart(2, "0")}`;
    }).join(""),
  ),
  uuidv5: computes(2, ([space, name]) => {
    const digit = NAMESPACES.get(asText(space));
    const hex = digit ? `6ba7b81${digit}9dad11d180b400c04fd430c8` : asText(space).replaceAll("-", "");
    if (!/^[\da-f]{32}$/i.test(hex)) fail("the namespace is not a UUID");
    const hash = createHash("sha1").update(Buffer.from(hex, "hex")).update(asText(name)).digest();
    hash[6] = (hash[6]! & 0x0f) | 0x50;
    hash[8] = (hash[8]! & 0x3f) | 0x80;
    return hash.toString("hex", 0, 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  }),
  csvdecode: computes(1, ([value]) => {
    const [header, ...rows] = csvRows(asText(value));
    if (!header || new Set(header).size < header.length) fail("a header of distinct names is required");
    if (rows.some((row) => row.length !== header.length)) fail("a row has the wrong number of fields");
    return sequence(
      "list",
      rows.map((row) =>
        mapping(
          "object",
          header.map((name, index) => [name, text(row[index]!)]),
        ),
      ),
    );
  }),
};
