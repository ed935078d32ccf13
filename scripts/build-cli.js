import { build } from "esbuild";
import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { slimPackages } from "./slim-packages.js";
import { slimSdks } from "./slim-sdks.js";

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
// Bundled for a quick start, and installed too: for the calls that slim-sdks.js leaves out, and for other packages.
const ALSO_BUNDLED = /^(@aws-sdk\/.*|zod)$/;

/** A package in `dependencies` is loaded at run time. One in `devDependencies` is bundled, and users never install it. */
function isInstalled(path) {
  return /^(@[^/]+\/)?[^/]+/.exec(path)[0] in dependencies && !ALSO_BUNDLED.test(path);
}

const externalPackages = {
  name: "external-packages",
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, ({ path, importer, kind }) => {
      const isBundled = kind === "entry-point" || !isInstalled(path) || /node_modules/.test(relative(".", importer));
      return isBundled ? undefined : { path, external: true };
    });
  },
};

/** Chunks carry a content hash, so a running process keeps finding the ones it started with. */
export async function buildCli() {
  await build({
    entryPoints: { cli: "lib/cli/main.ts", stack: "lib/sdk/index.ts" },
    outdir: "dist",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    mainFields: ["module", "main"],
    plugins: [slimSdks, slimPackages, externalPackages],
    // The CommonJS packages among them require Node's own modules.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    logLevel: "warning",
  });
}
