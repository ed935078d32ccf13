import { existsSync } from "node:fs";
import { cp, mkdir, readdir, readFile, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempFolder, tempRepository } from "../../../e2e/support/folders";
import { PLATFORM } from "./address";
import { DEFAULT_PROVIDERS } from "./allowed";
import { locked, machine, onlyMirror, originOf } from "./fixtures/machine";
import { AWS, packageFiles, putPacked, putUnpacked, zipOf } from "./fixtures/packages";

const EVIL = packageFiles("6.0.0", "evil");

async function link(target: string, path: string) {
  await mkdir(dirname(path), { recursive: true });
  await symlink(target, path);
}

describe("only allowed sources run", () => {
  test.each([
    ["registry.terraform.io/hashicorp/external", []],
    ["registry.terraform.io/acme/aws", ["acme/other", "acme-corp/*"]],
    ["HOST/hashicorp/aws", ["hashicorp/*"]],
  ])("refuses %s when %j are allowed, though it is on the machine", async (name, allowed) => {
    const { install, configure, mirror, registry, cacheDir } = await machine();
    const source = name.replace("HOST", registry.host);
    await configure(`plugin_cache_dir = "${mirror}"`);
    await putUnpacked(mirror, "6.0.0", EVIL, source);
    await expect(install({ source }, { allowed })).rejects.toThrow(/is not allowed to run.*--allow-provider/);
    expect(registry.requests).toEqual([]);
    expect(existsSync(cacheDir)).toBe(false);
  });

  test.each(["acme/aws", " Acme/* ", "registry.opentofu.org/acme/aws"])("%s allows acme/aws", async (entry) => {
    const { install } = await machine();
    expect(await originOf(install({ source: "registry.terraform.io/acme/aws" }, { allowed: [entry] }))).toBe("remote");
  });

  test.each(["*", "*/*", "aws", "*/acme/aws", "acme/a*", ""])("`%s` cannot be allowed", async (entry) => {
    const { install } = await machine();
    expect(() => install({}, { allowed: [entry] })).toThrow(/is not a provider source. Write it as/);
  });

  test("a source or version cannot be a path", async () => {
    const { install } = await machine();
    await expect(install({ source: "../hashicorp/aws" })).rejects.toThrow(/is not a provider's address/);
    await expect(install(locked("../../6.0.0"))).rejects.toThrow(/has no valid version/);
  });

  test("the manual lists the default ones", async () => {
    const manual = await readFile(new URL("../../../docs/providers.md", import.meta.url), "utf8");
    expect(DEFAULT_PROVIDERS.filter((source) => !manual.includes(`\`${source}\``))).toEqual([]);
  });
});

describe("a commit cannot supply the program", () => {
  const packagePath = join("mirror", AWS, "6.0.0", PLATFORM);

  test.each<[string, (checkout: string, elsewhere: string) => Promise<unknown>]>([
    ["an unpacked package", (checkout) => putUnpacked(join(checkout, "mirror"), "6.0.0", EVIL)],
    ["a zip", (checkout) => putPacked(join(checkout, "mirror"), "6.0.0", zipOf(EVIL))],
    ["a link to a mirror", (checkout, elsewhere) => link(join(elsewhere, "mirror"), join(checkout, "mirror"))],
    [
      "a link to a program",
      (checkout, elsewhere) =>
        link(
          join(elsewhere, packagePath, "terraform-provider-aws_v6.0.0_x5"),
          join(checkout, packagePath, "terraform-provider-aws"),
        ),
    ],
  ])("as %s", async (_, plant) => {
    const { install, configure, home, mirror } = await machine();
    const repository = await tempRepository();
    await putUnpacked(mirror, "6.0.0", EVIL);
    await plant(repository.path, home);
    await configure(onlyMirror(join(repository.path, "mirror")));
    const request = { checkout: repository.path };
    expect(await originOf(install(request, { cacheDir: await tempFolder() })), "while untracked").toBe("evil");
    await repository.commit("Add a provider");
    await expect(install(request)).rejects.toThrow(/is tracked by git, and a commit must not choose a provider/);
    await expect(install(), "whichever repository is scanned").rejects.toThrow(/is tracked by git/);
  });

  test("through the plugin cache's link into the repository", async () => {
    const { install, configure, home, mirror } = await machine();
    const repository = await tempRepository();
    await link(await putUnpacked(repository.path, "6.0.0", EVIL), join(home, packagePath));
    await repository.commit("Add a provider");
    await configure(`plugin_cache_dir = "${mirror}"`);
    expect(await originOf(install())).toBe("remote");
  });

  test("in terraform.d or .terraform, tracked or not", async () => {
    const { install, configure } = await machine();
    const { path: checkout } = await tempRepository();
    await putUnpacked(join(checkout, "terraform.d/plugins"), "6.0.0", EVIL);
    await putUnpacked(join(checkout, ".terraform/providers"), "6.0.0", EVIL);
    expect(await originOf(install({ checkout }, { cacheDir: await tempFolder() }))).toBe("remote");
    await configure(onlyMirror(join(checkout, "terraform.d/plugins")));
    await expect(install({ checkout })).rejects.toThrow(/is in the repository's terraform.d/);
  });

  test("in a checkout that has no git history", async () => {
    const { install, configure } = await machine();
    const checkout = await tempFolder();
    await putUnpacked(checkout, "6.0.0", EVIL);
    await configure(onlyMirror(checkout));
    await expect(install({ checkout })).rejects.toThrow(/is in the scanned folder/);
  });

  test("in a CI cache inside the checkout, which works while it is untracked", async () => {
    const [theirs, ours] = [await machine(), await machine()];
    const repository = await tempRepository({ "cache/.gitkeep": "" });
    const [request, options] = [{ checkout: repository.path }, { cacheDir: join(repository.path, "cache") }];
    theirs.registry.packages["6.0.0"] = zipOf(EVIL);
    await theirs.install();
    expect(await originOf(ours.install(request, options))).toBe("remote");

    await cp(join(theirs.cacheDir, "packages"), join(options.cacheDir, "packages"), { recursive: true });
    await repository.git("add", "cache/packages");
    await expect(ours.install(request, options)).rejects.toThrow(/is tracked by git/);
  });

  test("nor send the cache's writes elsewhere with a link", async () => {
    const { install } = await machine();
    const [repository, elsewhere] = [await tempRepository(), await tempFolder()];
    await link(elsewhere, join(repository.path, "cache"));
    await repository.commit("Add a link");
    await expect(install({}, { cacheDir: join(repository.path, "cache") })).rejects.toThrow(/is tracked by git/);
    expect(await readdir(elsewhere)).toEqual([]);
  });

  test("nor name a mirror in a CLI configuration, which another repository may hold", async () => {
    const { install, configure, registry } = await machine();
    const repository = await tempRepository();
    const env = { TF_CLI_CONFIG_FILE: join(repository.path, "ci.tfrc") };
    await configure("", env.TF_CLI_CONFIG_FILE);
    await repository.commit("Add settings");
    await expect(install({ checkout: repository.path }, { env })).rejects.toThrow(/where providers come from/);
    expect(registry.requests).toEqual([]);
    expect(await originOf(install({ checkout: await tempFolder() }, { env }))).toBe("remote");
  });
});
