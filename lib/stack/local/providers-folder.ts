import { join, resolve } from "node:path";
import { cacheFolder } from "./code";

/** Where installed providers are kept. The server passes its own `parent`. */
export function providersFolder(parent: string = cacheFolder()): string {
  return resolve(process.env.SUTURE_PROVIDERS_DIR || join(parent, "providers"));
}
