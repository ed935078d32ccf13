// Writes the SQL that takes each dialect from prisma/migrations/applied.prisma to today's schema, with no download.
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { PrismaLibSql } from "@prisma/adapter-libsql";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import * as engine from "@prisma/schema-engine-wasm/schema_engine_bg";
import { DIALECTS, generateClients, schemaFor } from "./prisma-schema.js";

const APPLIED = "prisma/migrations/applied.prisma";
const name = process.argv[2];
if (!/^[a-z_]+$/.test(name ?? "")) throw new Error("Usage: npm run migration -- lower_case_name");

const wasm = new WebAssembly.Module(readFileSync("node_modules/@prisma/schema-engine-wasm/schema_engine_bg.wasm"));
const instance = new WebAssembly.Instance(wasm, { "./schema_engine_bg.js": engine });
engine.__wbg_set_wasm(instance.exports);
instance.exports.__wbindgen_start?.();

const datamodel = (content) => ({ tag: "schemaDatamodel", files: [{ path: "schema.prisma", content }] });
const stamp = new Date().toISOString().replace(/\D/g, "").slice(0, 14);

for (const dialect of DIALECTS) {
  // Comparing two schemas opens no database; the adapter only tells the engine its dialect.
  const adapter = Object.assign(new PrismaLibSql({ url: ":memory:" }), {
    provider: dialect === "sqlite" ? "sqlite" : "postgres",
  });
  const schemaEngine = await engine.SchemaEngine.new(
    { datamodels: [["schema.prisma", schemaFor(dialect)]] },
    () => {},
    bindMigrationAwareSqlAdapterFactory(adapter),
  );
  const { exitCode, stdout } = await schemaEngine.diff({
    from: existsSync(APPLIED) ? datamodel(schemaFor(dialect, APPLIED)) : { tag: "empty" },
    to: datamodel(schemaFor(dialect)),
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  if (exitCode === 0) throw new Error("The schema has not changed since the last migration.");
  const folder = `prisma/migrations/${dialect}/${stamp}_${name}`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/migration.sql`, stdout);
  console.log(`Wrote ${folder}/migration.sql`);
}
copyFileSync("prisma/schema.prisma", APPLIED);
generateClients();
