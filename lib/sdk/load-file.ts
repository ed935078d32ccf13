import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, relative, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type BuildFailure, type Plugin } from "esbuild";
import { packageRoot } from "../base/package-root";
import { messageOf, UserError } from "../base/user-error";
import { siteIn } from "./call-site";
import { chooseStacks, type NamedStack } from "./choose-stacks";
import { buildersOf } from "./diff";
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
export async function loadStacks(file: string, label: string): Promise<NamedStack[]> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), "suture-stack-")));
  const outfile = join(folder, "stack.mjs");
  // Otherwise the file's own exit code would pass for the scan's.
  const onExit = () => {
    console.error(
      `Error: ${label} ended the process before it was scanned. Export the stack from a file that does not.`,
    );
    process.exitCode = 1;
  };
  process.once("exit", onExit);
  try {
    await compile(file, outfile);
    process.setSourceMapsEnabled(true);
    const seen = await stacksSeenWhile(() => import(pathToFileURL(outfile).href));
    const stacks = chooseStacks(seen);
    if (stacks.length === 0)
      throw new UserError(`${label} has no stack. Export a class that extends Stack.`, "not-found");
    if (stacks.every(({ stack }) => buildersOf(stack).length === 0))
      throw new UserError(`${label} declares no resource. Give each one a public property of the stack.`, "not-found");
    return stacks;
  } catch (error) {
    if (error instanceof UserError) throw error;
    const site = error instanceof Error ? siteIn(String(error.stack).split("\n")) : undefined;
    const place = site ? ` (${relative(".", site.path)}:${site.line})` : "";
    throw new UserError(`${label} failed while it was loaded: ${messageOf(error)}${place}`, "invalid", {
      cause: error,
    });
  } finally {
    process.off("exit", onExit);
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
