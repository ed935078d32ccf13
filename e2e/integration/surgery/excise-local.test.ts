import { cp, readFile, readdir, rm, stat, truncate, writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { openStore } from "../../../lib/backends/backend";
import { sourceFromBlock } from "../../../lib/backends/block/state-source";
import { removeInstance } from "../../../lib/terraform/state-edit";
import { requireProgram, tempFolder, terraformIn, writeFiles } from "../../support";
import { pending } from "../../support/pending";
import { IS_THOROUGH } from "../../support/thorough";
import { readPlan, surgeon } from "./surgeon";

const PASSWORD = "planted-hunter2";
const ODD = 'module.shop["eu.shop.test"].terraform_data.item["say \\"hi\\" ]"]';
const FILES = {
  "main.tf": `
variable "password" { default = "${PASSWORD}" }
module "shop" {
  source   = "./shop"
  for_each = toset(["eu.shop.test"])
}
resource "terraform_data" "big" { input = 12345678901234567891 }
resource "terraform_data" "db" { input = sensitive(var.password) }
resource "terraform_data" "app" { input = terraform_data.db.id }
resource "terraform_data" "kept" {
  lifecycle { prevent_destroy = true }
}`,
  "shop/main.tf": `resource "terraform_data" "item" { for_each = toset(["say \\"hi\\" ]", "0", "<a>"]) }`,
};

let applied: string;
beforeAll(async () => {
  applied = await tempFolder(FILES);
  await terraformIn(applied).init();
  await terraformIn(applied).apply();
});

async function stack(env = {}) {
  const dir = await tempFolder();
  await cp(applied, dir, { recursive: true });
  const path = join(dir, "terraform.tfstate");
  const read = () => readFile(path, "utf8");
  const edit = async (change) => {
    const state = JSON.parse(await read());
    change(state, (name) => state.resources.find((resource) => resource.name === name));
    await writeFile(path, JSON.stringify(state));
  };
  return { dir, path, read, edit, terraform: terraformIn(dir), ...(await surgeon(dir, env)) };
}

test.each(["terraform", "tofu"])("an excised state is byte for byte the one that %s state rm makes", async (binary) => {
  const [ours, theirs] = [await stack(), await stack()];
  const oracle = terraformIn(theirs.dir, { binary });
  await oracle.init();
  await oracle.apply();
  await cp(theirs.path, ours.path);
  for (const address of [ODD, "terraform_data.db"]) {
    await ours.apply((await ours.plan("excise", address)).file);
    await oracle.exec("state", "rm", address);
    expect(await ours.read()).toBe(await theirs.read());
  }
  expect(await ours.read()).toContain("12345678901234567891");
  expect(await pending(terraformIn(ours.dir, { binary }))).toEqual(
    expect.arrayContaining([`create ${ODD}`, "create terraform_data.db"]),
  );
});

test("an excision warns, keeps secrets, runs once, and can be undone", async () => {
  const { plan, apply, undo, run, read, terraform, home } = await stack();
  const before = await read();
  const { file, stdout } = await plan("excise", "terraform_data.db", "--var", `password=${PASSWORD}`);
  expect(stdout).toMatch(/still declared at main.tf:\d+, so Terraform would create it again/);
  expect(stdout).toContain("These depend on it: terraform_data.app");
  expect(await read()).toBe(before);

  await Promise.all([apply(file), apply(file)]);
  expect(JSON.parse(await read()).serial).toBe(JSON.parse(before).serial + 1);
  expect((await run(["backup", file])).stdout).toBe(before);

  await apply((await undo(file)).file);
  expect((await apply(file)).stdout).toContain("applied earlier");
  expect(await read()).toBe(before.replace(/"serial": (\d+)/, (_, serial) => `"serial": ${Number(serial) + 2}`));
  expect(await pending(terraform)).toEqual([]);
  const files = (await readdir(home, { recursive: true, withFileTypes: true })).filter((entry) => entry.isFile());
  const texts = await Promise.all(files.map((entry) => readFile(join(entry.parentPath, entry.name), "utf8")));
  expect([stdout, ...texts].join()).not.toContain(PASSWORD);
});

test("an excision names each object that it removes, deposed ones too", async () => {
  const { plan, apply, edit, read } = await stack();
  await edit((_, named) => {
    named("db").instances.push({ ...named("db").instances[0], deposed: "aaaa1111" });
    named("app").instances[0].deposed = "bbbb2222";
  });
  const both = await plan("excise", "terraform_data.db");
  expect(both.stdout).toMatch(/Removes the current object[^]*Removes the deposed object aaaa1111/);
  expect((await plan("excise", "terraform_data.app")).stdout).toMatch(/Effects:\s+Removes the deposed object bbbb2222/);
  await apply(both.file);
  expect((await read()).match(/aaaa1111|bbbb2222/g)).toEqual(["bbbb2222"]);
});

test.each([
  ["", "it is empty"],
  ['module.shop["eu.shop.test"]', "whole module"],
  ['module.shop["eu.shop.test"].terraform_data.item', "exactly one must match. Name one of"],
  ['module.shop["eu.shop.test"].terraform_data.item[0]', "exactly one must match"],
  ["terraform_data.kept", "has prevent_destroy (main.tf:"],
])("excising %j is refused", async (address, why) => {
  const { code, stderr, file } = await (await stack()).tryPlan("excise", address);
  expect([code, stderr]).toEqual([1, expect.stringContaining(why)]);
  await expect(readFile(file)).rejects.toThrow("ENOENT");
});

describe("a plan changes nothing when", () => {
  test.each([
    ["the lineage has changed", ({ edit }) => edit((state) => (state.lineage = "other")), "another lineage"],
    [
      "the instance has changed",
      ({ edit }) => edit((_, named) => (named("db").instances[0].attributes.id = "new")),
      "has changed in the state",
    ],
    ["the state is deleted", ({ path }) => rm(path), "has been deleted"],
    [
      "its file was altered",
      async (_, file) =>
        writeFile(file, (await readFile(file, "utf8")).replaceAll("terraform_data.db", "terraform_data.app")),
      "has been altered",
    ],
    [
      "its address has become protected",
      ({ dir }) => writeFiles(dir, { ".suture.yml": "surgery:\n  protected: ['*.db']" }),
      "is protected by",
    ],
  ])("%s", async (_, disturb, message) => {
    const it = await stack();
    const { file } = await it.plan("excise", "terraform_data.db");
    await disturb(it, file);
    const before = await it.read().catch(() => "absent");
    expect(await it.tryApply(file)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
    expect(await it.read().catch(() => "absent")).toBe(before);
  });

  test("the lock is held, and it runs once the lock is free", async () => {
    const { plan, tryApply, apply, read, dir } = await stack();
    const { file } = await plan("excise", "terraform_data.db");
    const before = await read();
    const locked = await (
      await openStore(sourceFromBlock(undefined, { dir }))
    ).lock({ ID: "theirs", Who: "ci@runner" });
    expect((await tryApply(file, "--lock-timeout", "1")).stderr).toMatch(/Error: .* is locked by ci@runner/);
    expect(await read()).toBe(before);
    await locked.release();
    await apply(file);
    expect(await read()).not.toContain('"name": "db"');
  });
});

test.runIf(IS_THOROUGH)("a 100 MB state is excised, and one past the limit is refused in little memory", async () => {
  const { plan, apply, run, edit, path, dir, home } = await stack();
  await edit((state, named) => {
    const [instance] = named("app").instances;
    const attributes = { ...instance.attributes, input: "x".repeat(10_000) };
    state.resources.push({
      ...named("app"),
      name: "bulk",
      instances: Array.from({ length: 10_000 }, (_, index_key) => ({ index_key, attributes })),
    });
  });
  expect((await stat(path)).size).toBeGreaterThan(100_000_000);
  expect((await apply((await plan("excise", "terraform_data.bulk[77]")).file)).stdout).toContain("Removed");
  await truncate(path, 2 ** 30);
  const refused = await run(["plan", dir, "excise", "terraform_data.db", "--out", join(home, "x")], {
    NODE_OPTIONS: "--max-old-space-size=96",
  });
  expect(refused.stderr).toContain("larger than the limit of 256 MB");
});

test("a state torn by a crash in mid-write is mended from its backup, and other damage is left alone", async () => {
  const { plan, killAt, apply, read, path, terraform } = await stack();
  const [before, { file }] = [await read(), await plan("excise", "terraform_data.big")];
  await killAt("Write the state", file);
  const half = removeInstance(Buffer.from(before), "terraform_data.big")
    .toString()
    .slice(0, before.length / 2);
  const torn = half + before.slice(half.length);
  await writeFile(path, torn);
  expect((await apply(file)).stderr).toContain("Restore the half-written state");
  expect(await pending(terraform)).toEqual(["create terraform_data.big"]);

  const other = await stack();
  const second = await other.plan("excise", "terraform_data.big");
  await other.killAt("Write the state", second.file);
  for (const damaged of [`<<<<<<< HEAD\n${before}`.slice(0, before.length), torn]) {
    await writeFile(other.path, damaged);
    expect((await other.tryApply(second.file)).code).toBe(1);
    expect(await other.read()).toBe(damaged);
  }
});

test("an undo survives kill -9 at each of its steps", async () => {
  const { plan, apply, undo, killAt, terraform } = await stack();
  const excision = await plan("excise", "terraform_data.big");
  await apply(excision.file);
  const { file } = await undo(excision.file);
  for (const step of ["Check the policy", "Lock", "Check that", "Back up", "Prepare", "Write", "Read", "Unlock"])
    await killAt(step, file);
  await apply(file);
  expect(await pending(terraform)).toEqual([]);
});

test("a secret in an http backend's address stops the plan", async () => {
  const dir = await tempFolder({
    "main.tf": `terraform {\n backend "http" { address = "http://127.0.0.1:1/s?access_key=${PASSWORD}" }\n}`,
  });
  const { stderr } = await (await surgeon(dir)).tryPlan("excise", "a_b.c");
  expect([stderr.includes('carries "access_key"'), stderr.includes(PASSWORD)]).toEqual([true, false]);
});

test("Rego policies decide through conftest, and one that cannot run blocks", async () => {
  const { dir, plan, tryPlan, run } = await stack();
  const rego =
    'package main\n\ndeny contains "keep the database" if input.subjects[_].address == "terraform_data.db"\n';
  await writeFiles(dir, { ".suture.yml": "surgery:\n  rego: [policy]\n", "policy/main.rego": rego });
  expect((await tryPlan("excise", "terraform_data.db")).stderr).toContain("denies it: keep the database");
  const { file } = await plan("excise", "terraform_data.big");
  const PATH = process.env.PATH.split(delimiter)
    .filter((folder) => folder !== dirname(requireProgram("conftest")))
    .join(delimiter);
  expect((await run(["apply", file], { PATH })).stderr).toContain("conftest is not on PATH");
  for (const [text, why] of [
    ["package main\ndeny contains", "conftest failed"],
    ["package main\nx := 1\n", "has no deny"],
  ]) {
    await writeFiles(dir, { "policy/main.rego": text });
    expect((await run(["apply", file])).stderr).toMatch(new RegExp(`policy could not run: .*${why}`));
  }
});

test("an encrypted state needs its passphrase, and stays encrypted", async () => {
  const dir = await tempFolder({ "main.tf": 'resource "terraform_data" "item" { count = 2 }' });
  const TF_ENCRYPTION = `key_provider "pbkdf2" "k" { passphrase = "a passphrase of some length" }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }`;
  const tofu = terraformIn(dir, { binary: "tofu", env: { TF_ENCRYPTION } });
  await tofu.apply();
  expect((await (await surgeon(dir)).tryPlan("excise", "terraform_data.item[0]")).stderr).toContain(
    "encrypted, not checked",
  );
  const wrong = await surgeon(dir, { SUTURE_STATE_PASSPHRASE: "wrong" });
  expect((await wrong.tryPlan("excise", "terraform_data.item[0]")).stderr).toContain("passphrase does not open it");
  const { plan, apply } = await surgeon(dir, { TF_ENCRYPTION });
  const { file } = await plan("excise", "terraform_data.item[0]");
  await apply(file);
  expect(await readFile(join(dir, "terraform.tfstate"), "utf8")).not.toContain("terraform_data");
  expect(await pending(tofu)).toEqual([`create ${(await readPlan(file)).operation.address}`]);
});
