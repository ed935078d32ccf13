// Compiling whole AWS clients took a fifth of a cold scan. The bundle holds only the reads that our source names, and
// `whole()` imports the installed package for any other call.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const SOURCE = "lib/clouds/aws";

function namedReads() {
  const files = readdirSync(SOURCE, { recursive: true }).filter((file) => file.endsWith(".ts"));
  const text = files.map((file) => readFileSync(join(SOURCE, file), "utf8")).join("");
  return [...new Set(text.match(/(?<=")(Describe|Get|List|Lookup)\w+(?=")/g))];
}

export const slimSdks = {
  name: "slim-sdks",
  setup(bundler) {
    const reads = namedReads();
    bundler.onResolve({ filter: /^@aws-sdk\/client-/ }, ({ path, importer, namespace, kind }) => {
      if (namespace === "slim") return kind === "dynamic-import" ? { path, external: true } : undefined;
      return importer.endsWith(join(SOURCE, "services.ts")) ? { path, namespace: "slim" } : undefined;
    });
    bundler.onLoad({ filter: /./, namespace: "slim" }, ({ path }) => {
      const folder = join("node_modules", path, "dist-es");
      const client = readdirSync(folder).find((file) => file.endsWith("Client.js"));
      const commands = reads.filter((action) => existsSync(join(folder, "commands", `${action}Command.js`)));
      const names = [client.replace(".js", ""), ...commands.map((action) => `${action}Command`)];
      const contents = `export { ${names.join()} } from "${path}";\nexport const whole = () => import("${path}");`;
      return { contents, resolveDir: process.cwd() };
    });
  },
};
