import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

export const DIALECTS = ["sqlite", "postgresql"];
const GENERATED = "lib/server/db/generated";

export function schemaFor(dialect, file = "prisma/schema.prisma") {
  return readFileSync(file, "utf8")
    .replace('provider = "sqlite"', `provider = "${dialect}"`)
    .replace(`"../${GENERATED}/sqlite"`, `"./${dialect}"`);
}

export function generateClients() {
  mkdirSync(GENERATED, { recursive: true });
  for (const dialect of DIALECTS) {
    const schema = `${GENERATED}/${dialect}.prisma`;
    writeFileSync(schema, schemaFor(dialect));
    execFileSync(process.execPath, ["node_modules/prisma/build/index.js", "generate", "--schema", schema], {
      stdio: ["ignore", "ignore", "inherit"],
      // Generating needs no schema engine; naming any existing file stops Prisma from downloading one.
      env: { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: "1" },
    });
  }
}
