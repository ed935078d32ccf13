import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { tempFolder } from "../../../support";

const EMPTY_ZIP = Buffer.from("504b0506".padEnd(44, "0"), "hex");

/** A folder that declares every AWS type that the sweep reads. */
export async function estateFolder(): Promise<string> {
  const source = fileURLToPath(new URL("estate", import.meta.url));
  const dir = await tempFolder(
    Object.fromEntries(readdirSync(source).map((name) => [name, readFileSync(join(source, name), "utf8")])),
  );
  writeFileSync(join(dir, "function.zip"), EMPTY_ZIP);
  return dir;
}
