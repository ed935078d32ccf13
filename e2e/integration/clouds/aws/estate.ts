import { join } from "node:path";
import { filesIn, tempFolder } from "../../../support";

const EMPTY_ZIP = Buffer.from("504b0506".padEnd(44, "0"), "hex");

/** A folder that declares every AWS type that the sweep reads. */
export function estateFolder(): Promise<string> {
  return tempFolder({ ...filesIn(join(import.meta.dirname, "estate")), "function.zip": EMPTY_ZIP });
}
