import { describe, expect, test } from "vitest";
import { openStore } from "../backend";
import { describeLocation } from "../location";
import { matchBlock, sourceFromBlock } from "./state-source";

const source = (type, config, workspace?, env = {}) =>
  sourceFromBlock(type && { type, config }, { dir: "/repo/app", workspace, env });
const azure = { storage_account_name: "acct", container_name: "states", key: "app.tfstate" };

test.each([
  [undefined, {}, "default", "/repo/app/terraform.tfstate"],
  [undefined, {}, "dev", "/repo/app/terraform.tfstate.d/dev/terraform.tfstate"],
  ["local", { path: "../s.tfstate" }, "default", "/repo/s.tfstate"],
  ["s3", { bucket: "b", key: "app.tfstate" }, "dev", "s3://b/env:/dev/app.tfstate"],
  ["s3", { bucket: "b", key: "app.tfstate", workspace_key_prefix: "envs" }, "dev", "s3://b/envs/dev/app.tfstate"],
  ["gcs", { bucket: "b", prefix: "/app/" }, "default", "gs://b/app/default.tfstate"],
  ["azurerm", azure, "dev", "azurerm://acct/states/app.tfstateenv:dev"],
  ["http", { address: "https://me:pw@example.com/s?env=dev" }, "default", "https://example.com/s"],
  ["pg", { schema_name: "app" }, "dev", "pg://app.states/dev"],
  ["cloud", { organization: "o", workspaces: { name: "prod" } }, "default", "app.terraform.io/o/prod"],
  ["remote", { organization: "o", workspaces: { prefix: "app-" } }, "dev", "app.terraform.io/o/app-dev"],
])("a %s block %j keeps workspace %s at %s", (type, config, workspace, expected) => {
  expect(describeLocation(source(type, config, workspace).location)).toBe(expected);
});

test("credentials go to the secrets, and never into the location", () => {
  const config = {
    bucket: "b",
    key: "k",
    access_key: "AK",
    secret_key: "planted",
    use_lockfile: "true",
    encrypt: true,
  };
  const { backend, location } = source("s3", config, "default", {
    TF_ENCRYPTION: 'key_provider "pbkdf2" "k" { passphrase = "phrase" }',
  });
  expect(backend.secrets).toMatchObject({ secretAccessKey: "planted", passphrase: "phrase" });
  expect(location).toMatchObject({ lockfile: true, encrypt: true });
  expect(JSON.stringify([location, backend.config])).not.toContain("planted");
});

test.each([
  ["s3", { key: "k" }, "default", "--backend-config bucket="],
  ["consul", {}, "default", "cannot read the consul backend"],
  ["http", { address: "https://example.com" }, "dev", "no workspaces"],
  ["cloud", { organization: "o", workspaces: { tags: ["a"] } }, "default", "--workspace"],
  ["local", {}, "../up", "not a workspace's name"],
])("an unusable %s block says what to do", (type, config, workspace, message) => {
  expect(() => source(type, config, workspace)).toThrow(message);
});

describe("pairing", () => {
  const match = (type, config, found) => matchBlock({ type, config }, found, { dir: "/repo/app" });
  const found = { type: "s3", workspace: "default", bucket: "b", key: "envs/dev/app.tfstate", dynamodbTable: "locks" };

  test("finds the workspace behind a custom prefix, and takes on the block's settings", () => {
    expect(match("s3", { key: "app.tfstate", workspace_key_prefix: "envs", use_lockfile: true }, found)).toEqual({
      ...found,
      workspace: "dev",
      lockfile: true,
    });
  });

  test("a block that turns its lock off overrides the registration", () => {
    expect(match("s3", { key: found.key, use_lockfile: false }, { ...found, lockfile: true }).lockfile).toBe(false);
  });

  test("does not pair another key, another bucket or an empty block", () => {
    for (const config of [{ key: "app.tfstate" }, { bucket: "c", key: found.key }, {}])
      expect(match("s3", config, found)).toBeUndefined();
  });

  test("selects HCP workspaces by their tags", () => {
    const workspace = {
      type: "hcp",
      workspace: "prod",
      hostname: "app.terraform.io",
      organization: "o",
      name: "prod",
      tags: ["a", "b"],
    };
    expect(match("cloud", { workspaces: { tags: ["a"] } }, workspace)).toEqual(workspace);
    expect(match("cloud", { workspaces: { tags: ["c"] } }, workspace)).toBeUndefined();
    expect(match("cloud", {}, workspace)).toBeUndefined();
  });
});

test("a location outside its backend is refused", async () => {
  const backend = { config: { type: "local", folder: "/states" }, secrets: {} };
  const location = { type: "local", workspace: "default", path: "/states/../other/a.tfstate" };
  await expect(openStore({ backend, location })).rejects.toThrow("outside the backend");
});
