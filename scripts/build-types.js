import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import ts from "typescript";

/** The declarations of `suture-drift/stack`. Its public types name nothing outside lib/sdk, so only that is read. */
export function buildTypes() {
  const files = readdirSync("lib/sdk").filter((name) => /(?<!\.test)\.ts$/.test(name));
  const program = ts.createProgram(
    files.map((name) => `lib/sdk/${name}`),
    {
      declaration: true,
      emitDeclarationOnly: true,
      noCheck: true,
      noResolve: true,
      strict: true,
      lib: ["lib.es2022.d.ts"],
      types: [],
    },
  );
  const texts = new Map();
  program.emit(undefined, (file, text) => texts.set(basename(file, ".d.ts"), text));

  mkdirSync("dist/types", { recursive: true });
  const reached = new Set(["index"]);
  for (const name of reached) {
    // Node's own resolution, which users may have chosen, needs the extension.
    const text = texts
      .get(name)
      .replace(/"\.\/([\w-]+)"/g, (_, imported) => (reached.add(imported), `"./${imported}.js"`));
    writeFileSync(`dist/types/${name}.d.ts`, text);
  }
}
