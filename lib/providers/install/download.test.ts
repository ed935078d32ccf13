import { existsSync } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { locked, machine, originOf } from "./fixtures/machine";
import { AWS, packageFiles, zhOf, zipOf } from "./fixtures/packages";
import type { InstallProgress } from "./types";

const EVIL = zipOf(packageFiles("6.0.0", "evil"));
const editJson = (body: Buffer, changes: object) =>
  Buffer.from(JSON.stringify({ ...JSON.parse(`${body}`), ...changes }));

test("downloads with progress, and the second time asks no one", async () => {
  const { install, registry } = await machine();
  const progress: InstallProgress[] = [];
  const first = await install({}, { onProgress: (it) => progress.push(it) });
  const size = registry.packages["6.0.0"]!.length;
  expect(first).toMatchObject({ source: AWS, version: "6.0.0", hash: expect.stringMatching(/^[\da-f]{64}$/) });
  expect(await readFile(first.binary, "utf8")).toBe("remote");
  expect(progress.at(-1)).toEqual({ source: AWS, version: "6.0.0", receivedBytes: size, totalBytes: size, done: true });

  registry.requests.length = 0;
  expect(await install()).toEqual(first);
  expect(await install(locked("6.0.0", [zhOf(registry.packages["6.0.0"]!)]))).toEqual(first);
  expect(registry.requests).toEqual([]);
});

test("installs at the same time download once", async () => {
  const { install, downloads } = await machine();
  const providers = await Promise.all([install(), install(), install(locked("6.0.0"))]);
  expect(new Set(providers.map(({ binary }) => binary)).size).toBe(1);
  expect(downloads()).toHaveLength(1);
});

test("refuses a tampered download, keeps nothing, and does not settle for an older version", async () => {
  const { install, registry, cacheDir } = await machine(["5.0.0", "6.0.0"]);
  registry.alter = (path, body) => (/6\.0\.0.*\.zip$/.test(path) ? EVIL : body);
  await expect(install()).rejects.toThrow(/does not match its published checksum/);
  // A commit can write any hash into the lock file.
  await expect(install(locked("6.0.0", [zhOf(EVIL)]))).rejects.toThrow(/does not match its published checksum/);
  expect(existsSync(join(cacheDir, "packages"))).toBe(false);
  expect(await readdir(join(cacheDir, "drafts"))).toEqual([]);
});

test.each<[string, RegExp, (body: Buffer) => Buffer, RegExp]>([
  ["changed checksums", /SUMS$/, (body) => Buffer.concat([body, Buffer.from("\n")]), /no valid .* signature/],
  ["a bad signature", /\.sig$/, (body) => Buffer.from(body).fill(7, body.length - 4), /no valid .* signature/],
  ["no signature", /download/, (body) => editJson(body, { shasums_signature_url: null }), /no valid .* signature/],
  ["an unsigned checksum", /download/, (body) => editJson(body, { shasum: zhOf(EVIL).slice(3) }), /not in the signed/],
  ["another file's checksum", /download/, (body) => editJson(body, { shasum: "0".repeat(64) }), /not in the signed/],
  ["a login page", /download/, () => Buffer.from("<html>"), /does not answer as a registry/],
])("downloads nothing after %s", async (_, where, change, message) => {
  const { install, registry, downloads } = await machine();
  registry.alter = (path, body) => (where.test(path) ? change(body) : body);
  await expect(install()).rejects.toThrow(message);
  expect(downloads()).toEqual([]);
});

test("a provider with no signing key needs a lock file", async () => {
  const { install, registry } = await machine();
  registry.alter = (path, body) =>
    path.includes("/download/") ? editJson(body, { signing_keys: { gpg_public_keys: null } }) : body;
  await expect(install()).rejects.toThrow(/no signature for it. Commit a .terraform.lock.hcl/);
  expect(await originOf(install(locked("6.0.0", [zhOf(registry.packages["6.0.0"]!)])))).toBe("remote");
});

test("holds a download, and then the cached copy, to the lock file", async () => {
  const { install, registry, downloads } = await machine();
  const mismatch = /matches no hash in .terraform.lock.hcl. It is not the package that was locked/;
  await expect(install(locked("6.0.0", [zhOf(EVIL)]))).rejects.toThrow(mismatch);
  await expect(install(locked("6.0.0", ["h1:darwin="]))).rejects.toThrow(/terraform providers lock -platform=/);
  expect(downloads(), "a package that is known not to fit is not downloaded again").toHaveLength(1);
  const fromAnotherPlatform = ["h1:darwin=", zhOf(EVIL), zhOf(registry.packages["6.0.0"]!)];
  expect(await originOf(install(locked("6.0.0", fromAnotherPlatform)))).toBe("remote");
  await expect(install(locked("6.0.0", [zhOf(EVIL)]))).rejects.toThrow(mismatch);
});

test("downloads from the registry that the lock file names", async () => {
  const { install, registry } = await machine();
  const provider = await install(locked("6.0.0", [], "registry.opentofu.org/hashicorp/aws"));
  expect(provider.source).toBe(AWS);
  expect(registry.requests[0]!.path).toMatch(/^\/registry.opentofu.org\/hashicorp\/aws\/6.0.0\/download\//);
});

test("replaces a cached copy that was changed", async () => {
  const { install } = await machine();
  await writeFile((await install()).binary, "edited");
  expect(await originOf(install())).toBe("remote");
});

test("starts again when a transfer is cut", async () => {
  const { install, registry, downloads } = await machine();
  registry.alter = (path, body) => (path.endsWith(".zip") && downloads().length === 1 ? "cut" : body);
  expect(await originOf(install())).toBe("remote");
  expect(downloads()).toHaveLength(2);
});

test("stops with the signal's reason, and leaves the way free", async () => {
  const { install } = await machine();
  const [controller, reason] = [new AbortController(), new Error("Stopped")];
  await expect(install({}, { onProgress: () => controller.abort(reason) }, controller.signal)).rejects.toBe(reason);
  expect(await originOf(install())).toBe("remote");
});

test.each<[string, Buffer, RegExp]>([
  ["a path that climbs out", zipOf({ "../../../out": "x" }), /could not be unpacked: invalid relative path/],
  ["an absolute path", zipOf({ "/out": "x" }), /could not be unpacked: absolute path/],
  ["a file larger than it claims", zipOf({ a: "x".repeat(100_000) }, 5), /could not be unpacked: too many bytes/],
  ["too many files", zipOf(Object.fromEntries(Array.from({ length: 1001 }, (_, at) => [at, ""]))), /over the limit/],
  ["no program", zipOf({ "terraform-provider-awscc": "x" }), /holds no program named terraform-provider-aws/],
  ["something else", Buffer.from("not a zip"), /could not be unpacked/],
])("refuses a signed package with %s", async (_, zip, message) => {
  const { install, registry, cacheDir } = await machine();
  registry.packages["6.0.0"] = zip;
  await expect(install()).rejects.toThrow(message);
  expect((await readdir(cacheDir)).sort()).toEqual(["drafts", "locks"]);
});

test("finds a private registry, and gives its token to no download", async () => {
  const { install, registry } = await machine();
  const request = { source: `${registry.host}/acme/aws` };
  const allowed = [`${registry.host}/acme/*`];
  registry.alter = (path, body) => (path.startsWith("/v1/") && !registry.requests.at(-1)!.authorization ? 401 : body);
  await expect(install(request, { allowed })).rejects.toThrow(/denied access \(401\).*set TF_TOKEN_127_0_0_1/);
  expect(await originOf(install(request, { allowed, env: { TF_TOKEN_127_0_0_1: "secret" } }))).toBe("remote");
  expect(registry.requests.filter(({ path, authorization }) => authorization && /files|moved/.test(path))).toEqual([]);
});

test("says where it looked for a version that no one has", async () => {
  const { install, registry } = await machine();
  await expect(install(locked("9.9.9"))).rejects.toThrow(
    /aws 9.9.9 was not found for \w+ on this machine or at registry.terraform.io\. /,
  );
  registry.alter = () => 404;
  await expect(install()).rejects.toMatchObject({ code: "not-found" });
});
