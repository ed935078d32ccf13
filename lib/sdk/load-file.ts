import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type BuildFailure, type Plugin } from "esbuild";
import { messageOf, UserError } from "../errors/user-error";
import { packageRoot } from "../package/root";
import { Stack } from "./stack";
import { stacksSeenWhile } from "./stack-classes";

const OWN_RESOLUTION = Symbol("own resolution");

/** Packages stay where they are installed, and the library is always this command's own copy. */
const packagesInPlace: Plugin = {
  name: "packages-in-place",
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir, importer, pluginData }) => {
      if (pluginData === OWN_RESOLUTION || kind === "entry-point") return undefined;
      const outside = (file: string) => ({
        path: kind === "require-call" ? file : pathToFileURL(file).href,
        external: true,
      });
      if (path === "suture-drift/stack") return outside(join(packageRoot(), "dist", "stack.js"));
      const found = await bundler.resolve(path, { kind, resolveDir, importer, pluginData: OWN_RESOLUTION });
      return found.path.includes(`${sep}node_modules${sep}`) && !/\.[cm]?ts$/.test(found.path)
        ? outside(found.path)
        : undefined;
    });
  },
};

/** Runs the file, with the caller's own rights, and gives an instance of each stack in it. */
export async function loadStacks(file: string, label: string): Promise<Stack[]> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), "suture-stack-")));
  const outfile = join(folder, "stack.mjs");
  try {
    await compile(file, outfile);
    process.setSourceMapsEnabled(true);
    const seen = await stacksSeenWhile(() => import(pathToFileURL(outfile).href));
    const classes = seen.filter(
      (it): it is new () => Stack => typeof it === "function" && it.prototype instanceof Stack,
    );
    const leaves = classes.filter((base) => !classes.some((other) => other.prototype instanceof base));
    if (leaves.length === 0)
      throw new UserError(`${label} has no stack. Export a class that extends Stack.`, "not-found");
    return leaves.map((declaration) => new declaration());
  } catch (error) {
    throw error instanceof UserError
      ? error
      : new UserError(`${label} failed while it was loaded: ${messageOf(error)}`);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function compile(file: string, outfile: string): Promise<void> {
  const [url, path, folder] = [pathToFileURL(file).href, file, dirname(file)].map((text) => JSON.stringify(text)) as [
    string,
    string,
    string,
  ];
  await build({
    entryPoints: [file],
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20",
    mainFields: ["main"],
    keepNames: true,
    sourcemap: "inline",
    sourcesContent: false,
    logLevel: "silent",
    plugins: [packagesInPlace],
    define: {
      "import.meta.url": url,
      "import.meta.filename": path,
      "import.meta.dirname": folder,
      __filename: path,
      __dirname: folder,
    },
    banner: {
      js: `import { createRequire as __createRequire } from "node:module"; const require = __createRequire(${url});`,
    },
  }).catch(({ errors: [first] = [] }: BuildFailure) => {
    const place = first?.location ? `${first.location.file}:${first.location.line}` : file;
    // What follows "but found" quotes the source, which may be a secret.
    throw new UserError(
      `${place}: ${first?.text.replace(/ but found .*/s, "") ?? "It could not be compiled"}. Correct it and scan again.`,
    );
  });
}
