import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfiguration } from "../../../lib/code/load";
import { openFolder } from "../../../lib/git/folder-tree";
import { onlyMirror } from "../../../lib/providers/install/fixtures/machine";
import { AWS, packageFiles, putPacked, putUnpacked, zipOf } from "../../../lib/providers/install/fixtures/packages";
import { providerInstaller } from "../../../lib/providers/install/installer";
import { providerRequest } from "../../../lib/stack/provider-requests";
import { parseState } from "../../../lib/terraform/state";
import { requireProgram, runOrThrow, sealedEnvironment, tempFolder } from "../../support";

const EMPTY_STATE = parseState(Buffer.from('{"version":4,"serial":1,"lineage":"a"}'));
// Names that sort differently by byte, by letter and by folder.
const FILES = { ...packageFiles("6.0.0", "the program"), "docs/é.md": "a", "docs.md": "b", Zeta: "c" };

test.each([
  ["terraform", "the rig's launchers", undefined],
  ["tofu", "the rig's launchers", undefined],
  ["terraform", "a folder", (mirror: string) => putUnpacked(mirror, "6.0.0", FILES)],
  ["terraform", "a zip", (mirror: string) => putPacked(mirror, "6.0.0", zipOf(FILES))],
] as const)("accepts the h1: hash that %s init writes for %s, and no other", async (program, _, fill) => {
  const [cwd, cacheDir] = [await tempFolder({ "main.tf": 'provider "aws" {}\n' }), await tempFolder()];
  const env = sealedEnvironment();
  if (fill) {
    const mirror = await tempFolder();
    await fill(mirror);
    await writeFile((env.TF_CLI_CONFIG_FILE = join(mirror, "terraform.rc")), onlyMirror(mirror));
  }
  await runOrThrow(requireProgram(program), ["init"], { cwd, env });

  const { tree, dir } = await openFolder(cwd);
  const request = providerRequest(AWS, await loadConfiguration(tree, dir), EMPTY_STATE);
  const installer = providerInstaller({ cacheDir, env, schemaOf: async () => undefined });
  const installWith = (hashes: string[]) => installer.install({ ...request, locked: { ...request.locked!, hashes } });
  const h1 = request.locked!.hashes.filter((hash) => hash.startsWith("h1:"));
  expect(h1).toHaveLength(1);
  await expect(installWith(["h1:other="])).rejects.toThrow(/matches no hash/);
  expect(await readFile((await installWith(h1)).binary, "utf8")).toMatch(fill ? "the program" : /^#!/);
});
