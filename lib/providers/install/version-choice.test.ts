import { expect, test } from "vitest";
import { UserError } from "../../base/user-error";
import type { ProviderPool } from "../types";
import { locked, machine, onlyMirror } from "./fixtures/machine";
import { packageFiles, putUnpacked } from "./fixtures/packages";
import type { ProviderRequest } from "./types";

type Types = ProviderRequest["types"];

const queue = (schemaVersion: number, ...attributes: string[]): Types => ({ aws_queue: { schemaVersion, attributes } });
const retired: Types = { aws_retired: { schemaVersion: 0, attributes: ["id"] } };
const RELEASES: Record<string, Types> = {
  "4.0.0": { ...queue(0, "id"), ...retired },
  "5.0.0": { ...queue(1, "id"), ...retired },
  "5.10.0": { ...queue(1, "id", "tags"), ...retired },
  "6.0.0": queue(1, "id", "tags", "region"),
  "7.0.0-beta1": queue(2, "id", "tags", "region"),
};

const schemaOf: ProviderPool["schema"] = async ({ version }, type) => {
  const found = RELEASES[version]![type];
  const attributes = Object.fromEntries(found?.attributes.map((name) => [name, { type: "string" as const }]) ?? []);
  return found && { version: found.schemaVersion, attributes, blocks: {} };
};

async function machineWith(local: string[]) {
  const made = await machine(Object.keys(RELEASES));
  for (const version of local) await putUnpacked(made.mirror, version, packageFiles(version, "local"));
  await made.configure(`plugin_cache_dir = "${made.mirror}"`);
  return made;
}

const ALL = Object.keys(RELEASES);

test.each<[string, string[], Partial<ProviderRequest>, string, number]>([
  ["the lock file's version", ["6.0.0"], { ...locked("5.0.0"), types: queue(1, "id") }, "5.0.0", 1],
  ["the newest release", [], {}, "6.0.0", 1],
  ["the newest that every constraint allows", [], { constraints: ["~> 5.0", ">= 4, != 5.10.0"] }, "5.0.0", 1],
  ["a prerelease that is named", [], { constraints: ["7.0.0-beta1"] }, "7.0.0-beta1", 1],
  ["a local version before a newer download", ["5.10.0"], { types: queue(1, "id") }, "5.10.0", 0],
  ["the local version that wrote the state", ALL, { types: queue(1, "id", "tags") }, "5.10.0", 0],
  ["the local version nearest to that", ["5.10.0", "6.0.0"], { types: queue(1, "id") }, "5.10.0", 0],
  ["a download over a local version with an older schema", ["4.0.0"], { types: queue(1, "id") }, "6.0.0", 1],
  ["a download over one that lacks attributes", ["5.10.0"], { types: RELEASES["6.0.0"] }, "6.0.0", 1],
  ["an older major version for a retired type", ["6.0.0"], { types: retired }, "5.10.0", 1],
  ["the same with nothing local", [], { types: retired }, "5.10.0", 2],
])("chooses %s", async (_, local, request, version, downloaded) => {
  const { install, downloads, registry } = await machineWith(local);
  expect((await install(request, { schemaOf })).version).toBe(version);
  expect(downloads()).toHaveLength(downloaded);
  if (downloaded === 0) expect(registry.requests).toEqual([]);

  registry.requests.length = 0;
  expect((await install(request, { schemaOf })).version).toBe(version);
  expect(registry.requests).toEqual([]);
});

test("never hands a newer state to an older provider", async () => {
  const { install, downloads } = await machineWith([]);
  const types = queue(2, "id");
  await expect(install({ types }, { schemaOf })).rejects.toThrow(
    /6.0.0 is older than the version that wrote aws_queue/,
  );
  expect(downloads()).toHaveLength(1);
  await expect(install({ types, ...locked("6.0.0") }, { schemaOf })).rejects.toThrow(/terraform init -upgrade/);
});

test("a version that lacks more of the state's attributes than it adds counts as older", async () => {
  const { install } = await machineWith([]);
  const request = { constraints: ["5.10.0"], types: queue(1, "id", "region", "policy") };
  await expect(install(request, { schemaOf })).rejects.toThrow(/5.10.0 does not know aws_queue.region. Commit the/);
});

test("names the constraints that nothing meets", async () => {
  const { install } = await machineWith(ALL);
  await expect(install({ constraints: ["> 5.10", "< 6"] })).rejects.toThrow('aws "> 5.10, < 6" was not found');
});

test("passes over a local version that does not start", async () => {
  const { install, configure, mirror } = await machineWith(ALL);
  await configure(onlyMirror(mirror));
  const failing: typeof schemaOf = (provider, type) =>
    provider.version === "6.0.0" ? Promise.reject(new UserError("It crashed.")) : schemaOf(provider, type);
  expect((await install({ types: queue(1) }, { schemaOf: failing })).version).toBe("5.10.0");
});
