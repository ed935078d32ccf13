import { build } from "esbuild";
import { relative } from "node:path";
import { slimPackages } from "./slim-packages.js";
import { slimSdks } from "./slim-sdks.js";

// What every scan loads. Bundled from their ES modules, these start in half the time; other packages stay installed.
const BUNDLED =
  /^(@aws-sdk\/.*|@smithy\/.*|undici|execa|p-retry|signal-exit|zod|commander|decimal\.js|@grpc\/grpc-js|@msgpack\/msgpack|protobufjs\/light\.js|lru-cache|p-limit|yaml|semver|picomatch|jsonc-parser|ipaddr\.js|re2js|cli-progress)$/;

const externalPackages = {
  name: "external-packages",
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, ({ path, importer, kind }) => {
      const isBundled = kind === "entry-point" || BUNDLED.test(path) || /node_modules/.test(relative(".", importer));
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
