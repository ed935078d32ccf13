import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onExit } from "signal-exit";
import { sha256 } from "../secrets/encryption";

let folder: string | undefined;
const written = new Set<string>();

/** For a provider that takes no certificate as text. The file lasts as long as this process, as a warm provider may. */
export function certificateFile(pem: string): string {
  if (!folder) {
    const made = (folder = mkdtempSync(join(tmpdir(), "suture-ca-")));
    onExit(() => rmSync(made, { recursive: true, force: true }));
  }
  const file = join(folder, `${sha256(pem)}.pem`);
  if (!written.has(file)) writeFileSync(file, pem);
  written.add(file);
  return file;
}
