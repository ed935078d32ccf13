import { build } from "esbuild";

/** Chunks carry a content hash, so a running process keeps finding the ones it started with. */
export async function buildCli() {
  await build({
    entryPoints: { cli: "lib/cli/main.ts" },
    outdir: "dist",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    packages: "external",
    logLevel: "warning",
  });
}
