import { chmod, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../../sandbox/repository";
import { PLATFORM } from "./address";
import { locked, machine, onlyMirror, originOf } from "./fixtures/machine";
import { AWS, packageFiles, putPacked, putUnpacked, zhOf, zipOf } from "./fixtures/packages";

test("tries mirrors on disk, the plugin cache, a network mirror and the registry, in that order", async () => {
  const { install, configure, home, mirror, registry, cacheDir, downloads } = await machine();
  await configure(`
    plugin_cache_dir = "\${HOME}/plugin-cache"
    provider_installation {
      dev_overrides {
        "hashicorp/aws" = "/somewhere/else"
      }
      direct {}
      network_mirror { url = "http://${registry.host}/mirror" }
      filesystem_mirror { path = "${mirror}/a" }
      filesystem_mirror { path = "${mirror}/b" }
    }`);
  await putUnpacked(`${mirror}/a`, "6.0.0", packageFiles("6.0.0", "unpacked"));
  await putPacked(`${mirror}/b`, "6.0.0", zipOf(packageFiles("6.0.0", "packed")));
  await putUnpacked(join(home, "plugin-cache"), "6.0.0", packageFiles("6.0.0", "plugin cache"));
  const without = async (...folders: string[]) => {
    for (const folder of folders) await rm(folder, { recursive: true });
    return originOf(install());
  };

  expect((await install()).binary).toContain(`${mirror}/a/`);
  expect(await without(`${mirror}/a`)).toBe("packed");
  await putUnpacked(`${mirror}/a`, "6.0.0", packageFiles("6.0.0", "unpacked"));
  expect(await without(`${mirror}/b`), "our own cache comes first").toBe("packed");
  expect(await without(mirror, cacheDir)).toBe("plugin cache");
  expect(registry.requests).toEqual([]);
  expect(await without(join(home, "plugin-cache"))).toBe("remote");
  registry.alter = (path, body) => (path.startsWith("/mirror/") ? 404 : body);
  expect(await without(cacheDir)).toBe("remote");
  expect(downloads().map((path) => path.split("/")[1])).toEqual(["mirror", "files"]);
});

test.each([
  ["", false],
  ['direct { exclude = ["hashicorp/*"] }', false],
  ['direct { exclude = ["registry.opentofu.org/*/*"] }', false],
  ['direct { include = ["example.com/*/*"] }', false],
  ['direct { include = ["registry.terraform.io/HashiCorp/aws"] }', true],
  ['direct { exclude = ["hashicorp/google"] }', true],
])("with the methods `%s`, asks the registry: %s", async (methods, asks) => {
  const { install, configure, registry } = await machine();
  await configure(`provider_installation {\n${methods}\n}`);
  expect(await originOf(install()).catch((error) => error.code)).toBe(asks ? "remote" : "not-found");
  expect(registry.requests.length > 0).toBe(asks);
});

test("a mirror serves only what it includes, under either public registry's name", async () => {
  const { install, configure, mirror } = await machine();
  await putUnpacked(mirror, "6.0.0", packageFiles("6.0.0", "mirror"));
  const including = (pattern: string) =>
    configure(`provider_installation {\nfilesystem_mirror {\npath = "${mirror}"\ninclude = ["${pattern}"]\n}\n}`);
  await including("hashicorp/aws");
  expect(await originOf(install({ source: "registry.opentofu.org/hashicorp/aws" }))).toBe("mirror");
  await including("hashicorp/google");
  await expect(install()).rejects.toMatchObject({ code: "not-found" });
});

test.each([".terraform.d/plugins", ".local/share/terraform/plugins", "system/terraform/plugins"])(
  "%s is a mirror when none is set, and keeps its providers off the registry",
  async (folder) => {
    const { install, home, registry } = await machine();
    await putUnpacked(join(home, folder), "5.0.0", packageFiles("5.0.0", "implied"));
    expect(await originOf(install())).toBe("implied");
    await expect(install(locked("6.0.0"))).rejects.toMatchObject({ code: "not-found" });
    expect(registry.requests).toEqual([]);
  },
);

test("the variables outrank the default file, which may be JSON or have CRLF and a BOM", async () => {
  const { install, configure, home, mirror } = await machine();
  for (const name of ["a", "b", "c"]) await putUnpacked(join(mirror, name), "6.0.0", packageFiles("6.0.0", name));
  await configure(`plugin_cache_dir = "${mirror}/a"`);
  expect(await originOf(install({}, { env: { TF_PLUGIN_CACHE_DIR: `${mirror}/b` } }))).toBe("b");
  const env = { TF_CLI_CONFIG_FILE: join(home, "named") };
  const json = JSON.stringify({ provider_installation: { filesystem_mirror: [{ path: `${mirror}/c` }] } });
  for (const text of [json, `\uFEFF${onlyMirror(`${mirror}/c`).replaceAll("\n", "\r\n")}`]) {
    await writeFile(env.TF_CLI_CONFIG_FILE, text);
    expect(await originOf(install({}, { env }))).toBe("c");
  }
});

test("a network mirror gets the token that terraform login saved, and is held to its own hashes", async () => {
  const { install, configure, home, registry } = await machine();
  await configure(`provider_installation {\nnetwork_mirror { url = "http://${registry.host}/mirror/" }\n}`);
  const credentials = { [registry.host]: { token: "secret" } };
  await writeFiles(home, { ".terraform.d/credentials.tfrc.json": JSON.stringify({ credentials }) });
  registry.alter = (path, body) => (path.endsWith(".zip") ? zipOf(packageFiles("6.0.0", "evil")) : body);
  await expect(install()).rejects.toThrow(/does not match its published checksum/);
  expect(new Set(registry.requests.map(({ authorization }) => authorization))).toEqual(new Set(["Bearer secret"]));
});

test.each([
  ["provider_installation {\nfilesystem_mirror {}\n}", /terraformrc: provider_installation.0.path is missing/],
  ["plugin_cache_dir = ", /terraformrc:1: /],
])("names the fault in `%s`", async (settings, message) => {
  const { install, configure } = await machine();
  await configure(settings);
  await expect(install()).rejects.toThrow(message);
});

test("says what to do about a missing configuration, an unusable cache and a program that may not run", async () => {
  const { install, configure, home, mirror } = await machine();
  await expect(install({}, { env: { TF_CLI_CONFIG_FILE: join(home, "no") } })).rejects.toThrow(/TF_CLI_CONFIG_FILE/);
  await expect(install({}, { cacheDir: join(home, ".terraformrc") })).rejects.toThrow(/set SUTURE_PROVIDERS_DIR/);
  await configure(onlyMirror(mirror));
  await putUnpacked(mirror, "6.0.0", packageFiles("6.0.0", "mirror"));
  await chmod((await install()).binary, 0o644);
  await expect(install()).rejects.toThrow(/Make it executable/);
});

test("a lock file from another platform fits a packed mirror, and says what to do for an unpacked one", async () => {
  const { install, configure, mirror } = await machine();
  const files = packageFiles("6.0.0", "mirror");
  const request = locked("6.0.0", ["h1:darwin=", zhOf(zipOf(files))]);
  await configure(onlyMirror(mirror));
  await putUnpacked(mirror, "6.0.0", files);
  await expect(install(request)).rejects.toThrow(`run terraform providers lock -platform=${PLATFORM}`);
  await putPacked(mirror, "6.0.0", zipOf(files));
  expect(await originOf(install(request))).toBe("mirror");
});

test("hashes a file once, and again when it changes", async () => {
  const { install, configure, mirror, cacheDir } = await machine();
  await configure(onlyMirror(mirror));
  await putUnpacked(mirror, "6.0.0", { "terraform-provider-aws": "one" });
  const first = await install();
  const [record] = await readdir(join(cacheDir, "digests"));
  await writeFile(join(cacheDir, "digests", record!), "0".repeat(64));
  const remembered = await install();
  expect(remembered.hash, "the record is believed").not.toBe(first.hash);
  await writeFile(first.binary, "another");
  expect([first.hash, remembered.hash]).not.toContain((await install()).hash);
});

test("a launcher's hash follows the program that it starts, and not its own place", async () => {
  const { install, configure, home, mirror } = await machine();
  const hashIn = async (folder: string) => {
    await putUnpacked(folder, "6.0.0", { "terraform-provider-aws": `#!/bin/sh\nexec '${home}/real one' "$@"\n` }, AWS);
    await configure(onlyMirror(folder));
    return (await install()).hash;
  };
  await writeFiles(home, { "real one": "one" });
  const first = await hashIn(`${mirror}/a`);
  expect(await hashIn(`${mirror}/b`)).toBe(first);
  await writeFiles(home, { "real one": "another" });
  expect(await hashIn(`${mirror}/b`)).not.toBe(first);
});
