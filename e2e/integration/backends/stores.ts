/** Each store: how Terraform is pointed at it, how it is registered, and a registration that is wrong. */
import { startMinio, startMoto, startPostgres } from "../../support";
import { S3_EMULATOR_SETTINGS, createBucket, createLockTable, registeredS3 } from "./s3-setup";
import { startAzurite } from "./servers/azurite";
import { startGcs } from "./servers/gcs";
import { startGitlab } from "./servers/gitlab";
import { startHcp } from "./servers/hcp";
import { startTlsFront } from "./servers/tls-front";

const PASSPHRASE = "a passphrase of some length";
const ENCRYPTION = `
key_provider "pbkdf2" "main" {
  passphrase = "${PASSPHRASE}"
  iterations = 200000
}
method "aes_gcm" "main" { keys = key_provider.pbkdf2.main }
state { method = method.aes_gcm.main }`;

const local = (folder: string) => ({
  block: { type: "local", config: {} },
  backend: { config: { type: "local", folder }, secrets: {} },
  wrong: [{ config: { folder: `${folder}/absent` } }, "does not exist"],
});

export const STORES = {
  local: async (folder: string) => local(folder),

  "local, encrypted by OpenTofu": async (folder: string) => ({
    ...local(folder),
    binary: "tofu",
    env: { TF_ENCRYPTION: ENCRYPTION },
    backend: { ...local(folder).backend, secrets: { passphrase: PASSPHRASE } },
  }),

  async "s3 with a lock file"() {
    const minio = await startMinio();
    await createBucket(minio.config(), "states");
    return {
      block: {
        type: "s3",
        config: { ...S3_EMULATOR_SETTINGS, bucket: "states", key: "app.tfstate", use_lockfile: true },
      },
      binary: "tofu",
      env: minio.env,
      backend: registeredS3(minio.url, minio.keys, "states"),
      wrong: [{ secrets: { secretAccessKey: "wrong" } }, "credentials were rejected"],
      servers: [minio],
    };
  },

  async "s3 with a DynamoDB table"() {
    const moto = await startMoto();
    await Promise.all([createBucket(moto.config(), "states"), createLockTable(moto.config(), "locks")]);
    const config = {
      ...S3_EMULATOR_SETTINGS,
      bucket: "states",
      key: "app.tfstate",
      dynamodb_table: "locks",
      encrypt: true,
    };
    return {
      block: { type: "s3", config },
      env: moto.env,
      backend: registeredS3(moto.url, moto.config().credentials, "states"),
      wrong: [{ config: { bucket: "absent" } }, "the bucket does not exist"],
      servers: [moto],
    };
  },

  async gcs() {
    const gcs = await startGcs("states", "token");
    const config = {
      bucket: "states",
      prefix: "app",
      access_token: "token",
      storage_custom_endpoint: `${gcs.url}/storage/v1/`,
    };
    return {
      block: { type: "gcs", config },
      backend: {
        config: { type: "gcs", bucket: "states", prefix: "", endpoint: gcs.url },
        secrets: { token: "token" },
      },
      wrong: [{ secrets: { token: "wrong" } }, "credentials were rejected"],
      servers: [gcs],
    };
  },

  async azurerm() {
    const { url, accessKey, stop } = await startAzurite("suturetest", "states");
    const front = await startTlsFront("suturetest.blob.core.windows.net", url);
    const config = {
      storage_account_name: "suturetest",
      container_name: "states",
      key: "app.tfstate",
      access_key: accessKey,
    };
    return {
      block: { type: "azurerm", config },
      binary: "tofu",
      env: front.env,
      backend: {
        config: {
          type: "azurerm",
          storageAccount: "suturetest",
          container: "states",
          prefix: "",
          endpoint: `${url}/suturetest`,
        },
        secrets: { accessKey },
      },
      wrong: [{ config: { container: "absent" } }, "the container does not exist"],
      servers: [{ stop }, front],
    };
  },

  async http() {
    const gitlab = await startGitlab("token");
    const states = `${gitlab.url}/api/v4/projects/7/terraform/state`;
    const lock = {
      lock_address: `${states}/app/lock`,
      unlock_address: `${states}/app/lock`,
      lock_method: "POST",
      unlock_method: "DELETE",
    };
    return {
      block: {
        type: "http",
        config: { address: `${states}/app`, ...lock, username: "ci", password: "token", retry_max: 0 },
      },
      workspace: "default",
      backend: { config: { type: "http", address: states, username: "ci" }, secrets: { password: "token" } },
      wrong: [{ secrets: { password: "wrong" } }, "credentials were rejected"],
      servers: [gitlab],
    };
  },

  async pg() {
    const postgres = await startPostgres();
    return {
      block: { type: "pg", config: { conn_str: postgres.url } },
      backend: { config: { type: "pg", table: "states" }, secrets: { connectionString: postgres.url } },
      wrong: [
        {
          secrets: {
            connectionString: `host=127.0.0.1 port=${new URL(postgres.url).port} user=postgres dbname='absent'`,
          },
        },
        "database does not exist",
      ],
      servers: [postgres],
    };
  },

  async hcp() {
    const hcp = await startHcp("token");
    for (const name of ["app-unused", "app-staging"]) hcp.addWorkspace(name);
    const front = await startTlsFront("hcp.test", hcp.url);
    return {
      block: {
        type: "remote",
        config: { hostname: "hcp.test", organization: "acme", token: "token", workspaces: { prefix: "app-" } },
      },
      env: { ...front.env, TF_WORKSPACE: "staging" },
      backend: {
        config: { type: "hcp", hostname: "hcp.test", organization: "acme", prefix: "", endpoint: hcp.url },
        secrets: { token: "token" },
      },
      wrong: [{ config: { organization: "other" } }, "does not exist, or the token may not"],
      servers: [hcp, front],
    };
  },
};
