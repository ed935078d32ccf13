import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The folder of this package, whether the code runs from source, from `dist` or inside the web bundle. */
export function packageRoot(): string {
  if (process.env.SUTURE_PACKAGE_ROOT) return process.env.SUTURE_PACKAGE_ROOT;
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, "bin", "suture.js"))) {
    if (folder === dirname(folder)) throw new Error("Suture's package folder was not found.");
    folder = dirname(folder);
  }
  return folder;
}
