import { cpSync, existsSync } from "node:fs";
import { buildCli } from "./build-cli.js";
import { buildTypes } from "./build-types.js";
import { generateClients } from "./prisma-schema.js";
import { run } from "./steps.js";

const cliOnly = process.argv.includes("--cli");

if (!cliOnly || !existsSync("lib/server/db/generated")) generateClients();
await buildCli();
buildTypes();
if (!cliOnly) {
  // The editor is served from here, never from a CDN. Suture shows no TypeScript, CSS or HTML diagnostics.
  cpSync("node_modules/monaco-editor/min/vs", "public/monaco/vs", {
    recursive: true,
    filter: (path) => !/[\\/]assets[\\/](ts|css|html)\.worker|[\\/]nls[\\/]lang/.test(path),
  });
  run(process.execPath, "node_modules/next/dist/bin/next", "build");
}
