import { expect, test } from "vitest";
import { memoryTree } from "../code/hcl/fixtures/memory-tree";
import { loadConfiguration } from "../code/load";
import { parseState } from "../terraform/state";
import { providerRequest } from "./provider-requests";

const AWS = "registry.terraform.io/hashicorp/aws";
const TOFU_AWS = "registry.opentofu.org/hashicorp/aws";

const resource = (type: string, instances: object[], source = AWS, mode = "managed") => ({
  mode,
  type,
  name: "it",
  provider: `provider["${source}"]`,
  instances: instances.map((instance, index_key) => ({ index_key, ...instance })),
});
const resources = [
  resource("aws_vpc", [
    { schema_version: 1, attributes: { id: "a", tags: null } },
    { schema_version: 0, attributes_flat: { id: "b", "tags.%": "0" } },
  ]),
  resource("aws_region", [{ attributes: { id: "a" } }], AWS, "data"),
  resource("random_id", [{ attributes: { id: "a" } }], "registry.terraform.io/hashicorp/random"),
];
const state = parseState(Buffer.from(JSON.stringify({ version: 4, serial: 1, lineage: "a", resources })));

const lockOf = (source: string, version = "5.1.0") =>
  `# Maintained by init.\n\nprovider "${source}" {\n  version = "${version}"\n  hashes = [\n    "h1:a=",\n    "zh:b",\n  ]\n}\n`;
const requiring = (entries: string) => `terraform {\n  required_providers {\n${entries}\n  }\n}\n`;
const requestIn = async (files: Record<string, string>) =>
  providerRequest(AWS, await loadConfiguration(memoryTree(files), "root"), state);

test("with no code, has only the state's managed types", () => {
  expect(providerRequest(AWS, undefined, state)).toEqual({
    source: AWS,
    constraints: [],
    types: { aws_vpc: { schemaVersion: 1, attributes: ["id", "tags"] } },
  });
});

test("gathers every module's constraints on that provider, whatever its local name", async () => {
  const request = await requestIn({
    "root/main.tf": `${requiring('aws = "< 1"')}module "a" { source = "../a" }\nprovider "aws" { version = "< 7" }\n`,
    "root/override.tf": requiring('aws = ">= 4"'),
    "a/main.tf": requiring(
      `amazon = { source = "HashiCorp/aws", version = "~> 5.0" }\naws = { source = "acme/aws", version = "1.0.0" }`,
    ),
  });
  expect(request.constraints).toEqual([">= 4", "< 7", "~> 5.0"]);
  expect(request.locked).toBeUndefined();
});

test.each([
  ["a plain file", lockOf(AWS), AWS],
  ["CRLF and a BOM", `\uFEFF${lockOf(AWS).replaceAll("\n", "\r\n")}`, AWS],
  ["the other registry's name", lockOf("example.com/hashicorp/aws", "1.0.0") + lockOf(TOFU_AWS), TOFU_AWS],
  ["both names", lockOf(TOFU_AWS, "6.0.0") + lockOf(AWS), AWS],
])("reads the lock file with %s", async (_, lock, source) => {
  const { locked } = await requestIn({ "root/main.tf": "", "root/.terraform.lock.hcl": lock });
  expect(locked).toEqual({ source, version: "5.1.0", hashes: ["h1:a=", "zh:b"] });
});

test("a Terragrunt unit has its own lock file, and its module's constraints", async () => {
  const request = await requestIn({
    "root/terragrunt.hcl": 'terraform { source = "../a" }\n',
    "root/.terraform.lock.hcl": lockOf(AWS),
    "a/main.tf": requiring('aws = { version = "~> 5.0" }'),
    "a/.terraform.lock.hcl": lockOf(AWS, "5.0.0"),
  });
  expect(request).toMatchObject({ locked: { version: "5.1.0" }, constraints: ["~> 5.0"] });
});

test("a damaged lock file is an error with its line", async () => {
  const files = { "root/main.tf": "", "root/.terraform.lock.hcl": `<<<<<<< HEAD\n${lockOf(AWS)}` };
  await expect(requestIn(files)).rejects.toThrow("root/.terraform.lock.hcl:1:");
});
