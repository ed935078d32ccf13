import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { devNull } from "node:os";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { tempFolder } from "../../e2e/support/folders";
import { startProxy } from "../../e2e/support/proxy";
import { type Access, type Account, openSession } from "../clouds";
import { serveJson } from "../sandbox/json-server";
import type { Link } from "./connections";
import { openLocalCode } from "./local/code";
import {
  ambientProviderAccess,
  cloudOfProvider,
  connectedProviderAccess,
  type ProviderContext,
} from "./provider-access";

const ACCOUNT = "111111111111";
const ELSEWHERE = "https://elsewhere.invalid";

let stop: (() => unknown)[] = [];
beforeEach(() => {
  for (const name of Object.keys(process.env))
    if (/^(AWS_|GOOGLE_|SSL_CERT_|NODE_EXTRA_CA_CERTS)|_PROXY$/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv("AWS_EC2_METADATA_DISABLED", "true");
});
afterEach(async () => {
  await Promise.all(stop.map((one) => one()));
  stop = [];
  vi.unstubAllEnvs();
});

/** `var.unknown` has no value. */
async function blockOf(body: string) {
  const code = `variable "unknown" {}\nprovider "any" {\n${body}\n}\n`;
  const { configuration } = await openLocalCode(await tempFolder({ "main.tf": code }));
  return (await configuration.evaluate()).providers[0]!;
}

async function linkTo(account: Account, access: Access = "read"): Promise<Link> {
  const session = openSession(account, { access });
  stop.push(session.close);
  return { session, account: (await session.identity()).account, isVouched: true };
}

/** The refusal, or the access with its credentials resolved. */
async function configure(
  access: typeof connectedProviderAccess,
  source: string,
  body = "",
  more: Partial<ProviderContext> = {},
) {
  const result = await access({
    source: `registry.terraform.io/${source}`,
    version: "6.0.0",
    block: await blockOf(body),
    ...more,
  });
  if ("reason" in result) return result as any;
  const { settings: secretSettings, ...credentials } = await result.credentials();
  return { ...result, ...credentials, secretSettings };
}

test("only a cloud's own provider, from a public registry, belongs to it", () => {
  expect(cloudOfProvider("registry.opentofu.org/hashicorp/aws")).toBe("aws");
  expect(cloudOfProvider("registry.terraform.io/hashicorp/google-beta")).toBe("gcp");
  expect(cloudOfProvider("registry.terraform.io/Telmate/proxmox")).toBe("proxmox");
  expect(cloudOfProvider("registry.terraform.io/someone/aws")).toBeUndefined();
  expect(cloudOfProvider("elsewhere.invalid/hashicorp/aws")).toBeUndefined();
});

describe("AWS", () => {
  /** An STS whose roles' keys last `minutes`. */
  async function awsAccount(minutes = 60) {
    const sts = await startProxy("http://127.0.0.1:1");
    stop.push(sts.stop);
    let issued = 0;
    sts.intercept = ({ action }) => {
      const result =
        action === "AssumeRole"
          ? `<Credentials><AccessKeyId>role-${++issued}</AccessKeyId><SecretAccessKey>role-secret</SecretAccessKey>
             <SessionToken>role-token</SessionToken>
             <Expiration>${new Date(Date.now() + minutes * 60_000).toISOString()}</Expiration></Credentials>`
          : `<Account>${ACCOUNT}</Account><Arn>arn:aws:iam::${ACCOUNT}:user/test</Arn>`;
      return {
        status: 200,
        body: `<${action}Response><${action}Result>${result}</${action}Result></${action}Response>`,
      };
    };
    const keys = (accessKeyId: string) => ({ method: "keys" as const, accessKeyId });
    return {
      config: {
        cloud: "aws" as const,
        regions: ["eu-west-1"],
        endpoint: sts.url,
        read: keys("reader"),
        write: keys("writer"),
      },
      secrets: { read: { secretAccessKey: "reader-secret" }, write: { secretAccessKey: "writer-secret" } },
    };
  }

  test("it gets the session's keys and endpoint, and nothing of the block's or the server's", async () => {
    const account = await awsAccount();
    for (const name of ["DATABASE_URL", "TF_AWS_DEFAULT_TAGS_a", "AWS_ENDPOINT_URL_S3"])
      vi.stubEnv(name, "server-only");
    const block = `
      region = "us-east-2"
      access_key = "theirs"
      max_retries = 1000
      http_proxy = "${ELSEWHERE}"
      custom_ca_bundle = "ca.pem"
      shared_config_files = ["config"]
      endpoints { sts = "${ELSEWHERE}" }
      assume_role { role_arn = "arn:aws:iam::222222222222:role/theirs" }
      default_tags { tags = { team = "shop" } }
      ignore_tags {
        keys = ["a"]
        key_prefixes = ["b"]
      }`;
    const { settings, env, unknownAttributes } = await configure(connectedProviderAccess, "hashicorp/aws", block, {
      link: await linkTo(account),
    });
    expect(settings).toEqual({
      region: "us-east-2",
      default_tags: [{ tags: { team: "shop" } }],
      ignore_tags: [{ keys: ["a"], key_prefixes: ["b"] }],
      allowed_account_ids: [ACCOUNT],
      max_retries: 5,
      retry_mode: "adaptive",
      s3_use_path_style: true,
      skip_metadata_api_check: "true",
      skip_region_validation: true,
    });
    expect(env).toEqual({
      AWS_ACCESS_KEY_ID: "reader",
      AWS_SECRET_ACCESS_KEY: "reader-secret",
      AWS_ENDPOINT_URL: account.config.endpoint,
      HTTP_PROXY: account.config.endpoint,
      TF_APPEND_USER_AGENT: "app/suture",
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_CONFIG_FILE: devNull,
      AWS_SHARED_CREDENTIALS_FILE: devNull,
    });
    expect(unknownAttributes).toEqual([]);
  });

  test("on the command line the user's own variables pass, but no other credentials", async () => {
    const user = { TF_AWS_DEFAULT_TAGS_a: "b", HTTPS_PROXY: "http://127.0.0.1:1" };
    const access = ambientProviderAccess({
      ...user,
      AWS_PROFILE: "other",
      AWS_SESSION_TOKEN: "other",
      ARM_CLIENT_SECRET: "other",
    });
    const { env } = await configure(access, "hashicorp/aws", "", { link: await linkTo(await awsAccount()) });
    expect(env).toMatchObject(user);
    expect(JSON.stringify(env)).not.toContain("other");
  });

  test("the key is the same for a second session, and differs with the access or the secret", async () => {
    const account = await awsAccount();
    const use = async (...link: Parameters<typeof linkTo>) =>
      configure(connectedProviderAccess, "hashicorp/aws", "", { link: await linkTo(...link) });
    const [first, second, writer] = [await use(account), await use(account), await use(account, "write")];
    const rotated = await use({ ...account, secrets: { read: { secretAccessKey: "new" } } });
    expect(writer.env.AWS_SECRET_ACCESS_KEY).toBe("writer-secret");
    expect(second.credentialsKey).toBe(first.credentialsKey);
    expect(new Set([first, writer, rotated].map(({ credentialsKey }) => credentialsKey)).size).toBe(3);
    expect(first.credentialsKey).toMatch(/^[0-9a-f]{64}$/);
  });

  test("a role's keys say when they end, and are renewed near it, even after the session closed", async () => {
    vi.stubEnv("AWS_ACCESS_KEY_ID", "server");
    vi.stubEnv("AWS_SECRET_ACCESS_KEY", "server-secret");
    const { config } = await awsAccount(8);
    const link = await linkTo({
      config: { ...config, read: { method: "role", roleArn: `arn:aws:iam::${ACCOUNT}:role/read` } },
    });
    const { env, expiresAt, credentials } = await configure(connectedProviderAccess, "hashicorp/aws", "", { link });
    expect(env).toMatchObject({ AWS_SECRET_ACCESS_KEY: "role-secret", AWS_SESSION_TOKEN: "role-token" });
    expect(expiresAt.getTime()).toBeGreaterThan(Date.now());
    link.session.close();
    expect((await credentials()).env.AWS_ACCESS_KEY_ID).not.toBe(env.AWS_ACCESS_KEY_ID);
  });

  test("a region cannot become a host name, from the block or from the state", async () => {
    const link = await linkTo(await awsAccount());
    const inBlock = await configure(connectedProviderAccess, "hashicorp/aws", 'region = "elsewhere.invalid/"', {
      link,
    });
    const inState = await configure(connectedProviderAccess, "hashicorp/aws", "", {
      link,
      region: "eu-west-1.invalid",
    });
    for (const refusal of [inBlock, inState])
      expect(refusal).toEqual({ reason: expect.stringContaining("region"), failed: true });
    const foreign = await configure(connectedProviderAccess, "hashicorp/aws", 'region = "cn-north-1"', { link });
    expect(foreign.reason).toContain("another partition");
  });

  test.each([
    "default_tags { tags = { team = var.unknown } }",
    'dynamic "default_tags" {\nfor_each = var.unknown\ncontent {}\n}',
  ])("default tags that are unknown are left out and named: %s", async (block) => {
    const result = await configure(connectedProviderAccess, "hashicorp/aws", block, {
      link: await linkTo(await awsAccount()),
    });
    expect(result.settings.default_tags).toBeUndefined();
    expect(result).toMatchObject({ unknownAttributes: ["tags", "tags_all", "volume_tags"] });
  });
});

describe("the other connected clouds", () => {
  async function endpoint() {
    const server = await serveJson(() => ({ body: {} }));
    stop.push(server.stop);
    return server.url;
  }
  const secrets = { read: { token: "planted" } };
  const settingNames = async () => [
    "project",
    ...["compute", "pubsub", "cloud_run_v2"].map((it) => `${it}_custom_endpoint`),
  ];
  const google = async (method: "token" | "key" = "token", read: object = secrets.read) => {
    const url = await endpoint();
    const config = { cloud: "gcp" as const, project: "shop-prod", regions: [], endpoint: url, read: { method } };
    return { url, context: { link: await linkTo({ config, secrets: { read } }), settingNames } };
  };

  test("every Google service goes to the account's endpoint, whatever the block says", async () => {
    const { url, context } = await google();
    const block = `
      zone = "europe-west1-b"
      default_labels = var.unknown
      credentials = "key.json"
      universe_domain = "elsewhere.invalid"
      impersonate_service_account = "admin@elsewhere.invalid"
      pubsub_custom_endpoint = "${ELSEWHERE}/v1/"`;
    const result = await configure(connectedProviderAccess, "hashicorp/google", block, context);
    expect(result.settings).toEqual({
      project: "shop-prod",
      zone: "europe-west1-b",
      request_timeout: "60s",
      compute_custom_endpoint: `${url}/compute/v1/`,
      pubsub_custom_endpoint: `${url}/v1/`,
      cloud_run_v2_custom_endpoint: `${url}/v2/`,
    });
    expect(result.env).toEqual({
      GOOGLE_OAUTH_ACCESS_TOKEN: "planted",
      HTTPS_PROXY: url,
      TF_APPEND_USER_AGENT: "app/suture",
    });
    expect(result.unknownAttributes).toEqual(["terraform_labels", "effective_labels"]);
  });

  test.each(["region", "zone", "project"])("Google's %s cannot become a host name", async (name) => {
    const refusal = await configure(
      connectedProviderAccess,
      "hashicorp/google",
      `${name} = "elsewhere.invalid/"`,
      (await google()).context,
    );
    expect(refusal).toEqual({ reason: expect.stringContaining(name), failed: true });
  });

  test("a Google key stays with Suture, and the provider gets a token that ends", async () => {
    const private_key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({
      type: "pkcs8",
      format: "pem",
    });
    const { context } = await google("key", {
      serviceAccountKey: JSON.stringify({ client_email: "a@example.com", private_key }),
    });
    const { env, expiresAt } = await configure(connectedProviderAccess, "hashicorp/google", "", context);
    expect(JSON.stringify(env)).not.toContain("PRIVATE KEY");
    expect(env.GOOGLE_OAUTH_ACCESS_TOKEN).toMatch(/^eyJ/);
    expect(Math.ceil((expiresAt.getTime() - Date.now()) / 3_600_000)).toBe(1);
  });

  test("DigitalOcean's token goes to the account's endpoint", async () => {
    const url = await endpoint();
    const link = await linkTo({
      config: { cloud: "digitalocean", endpoint: `${url}/v2`, read: { method: "token" } },
      secrets,
    });
    const result = await configure(
      connectedProviderAccess,
      "digitalocean/digitalocean",
      `api_endpoint = "${ELSEWHERE}"`,
      { link },
    );
    expect([result.settings.api_endpoint, result.env]).toEqual([url, { DIGITALOCEAN_TOKEN: "planted" }]);
    expect(await configure(connectedProviderAccess, "hashicorp/aws", "", { link })).toMatchObject({ failed: true });
  });

  test("Proxmox gets the account's token and certificate, and always verifies", async () => {
    const [url, ca] = [await endpoint(), "-----BEGIN CERTIFICATE-----"];
    const link = await linkTo({
      config: { cloud: "proxmox", endpoint: url, ca, read: { method: "token", tokenId: "a@pve!b" } },
      secrets,
    });
    const { settings, env } = await configure(
      connectedProviderAccess,
      "bpg/proxmox",
      `endpoint = "${ELSEWHERE}"\ninsecure = true`,
      { link },
    );
    expect([settings.endpoint, settings.insecure, env.PROXMOX_VE_API_TOKEN]).toEqual([
      url,
      undefined,
      "a@pve!b=planted",
    ]);
    expect(readFileSync(env.SSL_CERT_FILE, "utf8")).toBe(ca);
  });
});

describe("a provider with no account", () => {
  const USER = {
    HOME: "/home/user",
    ARM_CLIENT_SECRET: "users-azure",
    VAULT_TOKEN: "users-vault",
    VAULT_ADDR: "https://vault.invalid",
    AWS_SECRET_ACCESS_KEY: "users-aws",
    SUTURE_ENCRYPTION_KEY: "users-suture",
  };
  const local = (source: string, block = "", env = {}, version = "4.0.0") =>
    configure(ambientProviderAccess({ ...USER, ...env }), source, block, { version });
  const secretsIn = (result: unknown) => JSON.stringify(result).match(/users-\w+/g) ?? [];

  test("the server refuses it, which is no failure", async () => {
    expect(await configure(connectedProviderAccess, "hashicorp/vault")).toEqual({
      reason: expect.stringContaining("no account for the provider registry.terraform.io/hashicorp/vault"),
    });
  });

  test.each([
    ["hashicorp/vault", `address = "${ELSEWHERE}"`],
    ["mastercard/restapi", `uri = "${ELSEWHERE}"`],
    ["someone/widget", `gateway = "${ELSEWHERE}"`],
  ])("%s with %s gets none of the user's secrets", async (source, block) => {
    const result = await local(source, block, {
      REST_API_PASSWORD: "users-rest",
      WIDGET_TOKEN: "users-widget",
    });
    expect(JSON.stringify(result.settings)).toContain("elsewhere.invalid");
    expect([secretsIn(result), result.env.HOME]).toEqual([[], devNull]);
  });

  test("nor the machine's identity", async () => {
    expect((await local("hashicorp/vault", `address = "${ELSEWHERE}"\nauth_login_aws {}`)).reason).toContain(
      "auth_login_aws",
    );
  });

  test("an endpoint that the user's own variable names gets them", async () => {
    expect(secretsIn(await local("hashicorp/vault", 'address = "https://vault.invalid/"'))).toEqual(["users-vault"]);
  });

  test("withheld variables still say where it connects, unless they may hold a secret", async () => {
    const env = { PGHOST: "db.invalid", PGPORT: "6432", PGPASSWORD: "users-pg" };
    const given = async (block: string) =>
      Object.keys((await local("cyrilgdn/postgresql", block, env)).env).filter((name) => name in env);
    expect(await given('host = "elsewhere.invalid"')).toEqual(["PGPORT"]);
    expect(await given('sslmode = "disable"')).toEqual(["PGHOST", "PGPORT"]);
    expect((await local("hashicorp/vault", "skip_tls_verify = true")).env.VAULT_ADDR).toBe(USER.VAULT_ADDR);
    expect(await local("someone/widget", "insecure = true", { WIDGET_URL: "https://me:users-url@a.invalid" })).toEqual({
      reason: expect.stringContaining("sets insecure, so it is not given WIDGET_URL"),
    });
  });

  test.each(["aws", "suture", "arm", "vault"])("calling itself %s gets it nothing", async (name) => {
    expect(secretsIn(await local(`someone/${name}`))).toEqual([]);
  });

  test.each([
    ["someone/widget", 'exec { command = "sh" }', "exec"],
    ["someone/widget", 'config_path = "./settings"', "config_path"],
  ])("%s with %s is refused", async (source, block, said) => {
    expect(await local(source, block)).toEqual({
      reason: expect.stringContaining(said),
    });
  });

  test("a block's own secret is kept with the credentials, and changes the key", async () => {
    const [one, two] = [await local("someone/widget", 'token = "one"'), await local("someone/widget", 'token = "two"')];
    expect([one.settings, one.secretSettings]).toEqual([{}, { token: "one" }]);
    expect(one.credentialsKey).not.toBe(two.credentialsKey);
  });
});
