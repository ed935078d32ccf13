import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { testBackend } from "../../../lib/backends/backend";
import { backendConfigSchema, type BackendSecrets } from "../../../lib/backends/config";
import { request } from "../../../lib/base/http";
import { pushReport } from "../../../lib/cli/push-report";
import { testConnection } from "../../../lib/clouds";
import type { AwsAuth } from "../../../lib/clouds/aws/account";
import { newestVersion } from "../../../lib/code/modules/registry";
import { openChangeRequest } from "../../../lib/git/change-request";
import { testRemote } from "../../../lib/git/mirror";
import { SYSTEM } from "../../../lib/server/access/roles";
import { discoverIssuer } from "../../../lib/server/people/oidc";
import * as use from "../../../lib/server/registry";
import { closeRuntime } from "../../../lib/server/runtime";
import { onLoopback, tempFolder, writeFiles } from "../../support";
import { stubEnvs } from "../../support/stubs";
import { serve } from "../backends/servers/serve";
import { startTlsFront } from "../backends/servers/tls-front";
import { openInstallation } from "../server/installation";
import { reportOf } from "../server/reports";

// Every client is aimed at a server on this second loopback address, since 127.0.0.1 never goes through a proxy.
const HOST = "127.0.0.2";

let direct: string[];
let proxied: string[];
let logins: (string | undefined)[];
let host: string;
let url: string;
let proxyHost: string;
let folder: string;

const target = createServer((incoming, outgoing) => (direct.push(incoming.url!), outgoing.writeHead(403).end()));
// It dials nobody: a refusal is enough to show which way a call went.
const proxy = createServer(({ method, url, headers }, outgoing) => {
  proxied.push(`${method} ${url}`);
  logins.push(headers["proxy-authorization"]);
  outgoing.writeHead(401).end();
}).on("connect", ({ url }, socket) => {
  proxied.push(`CONNECT ${url}`);
  socket.on("error", () => {}).end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
});

beforeAll(async () => {
  url = (await onLoopback(target, HOST)).url;
  [host, proxyHost] = [url, (await onLoopback(proxy)).url].map((it) => new URL(it).host);
  folder = await tempFolder();
  const start = "https://sso.example.com/start";
  const federated = { type: "external_account", audience: "suture", subject_token_type: "jwt", token_url: url };
  await writeFiles(folder, {
    token: "token",
    "google-url.json": JSON.stringify({ ...federated, credential_source: { url: `${url}/google-token` } }),
    "google-file.json": JSON.stringify({ ...federated, credential_source: { file: join(folder, "token") } }),
    ".aws/config": `[profile sso]\nsso_start_url=${start}\nsso_region=us-east-1\nsso_account_id=111111111111\nsso_role_name=read\n`,
    [`.aws/sso/cache/${createHash("sha1").update(start).digest("hex")}.json`]: JSON.stringify({
      accessToken: "token",
      expiresAt: "2999-01-01T00:00:00Z",
    }),
  });
  await openInstallation();
});
afterAll(async () => {
  for (const server of [target, proxy]) server.close().closeAllConnections();
  await closeRuntime();
});
beforeEach(() => {
  [direct, proxied, logins] = [[], [], []];
  const callers = /_PROXY$|^(AZURE|GOOGLE)_|^AWS_(PROFILE|ACCESS|SECRET|SESSION|CONFIG|SHARED|ROLE|WEB|CONTAINER)/i;
  for (const name of Object.keys(process.env)) if (callers.test(name)) vi.stubEnv(name, undefined);
  stubEnvs({ HOME: folder, AWS_ENDPOINT_URL: url, AZURE_AUTHORITY_HOST: `https://${host}` });
});
afterEach(() => void vi.unstubAllEnvs());

const ROLE = "arn:aws:iam::111111111111:role/read";
const KEYS = { method: "keys", accessKeyId: "test" } as const;

function aws(read: AwsAuth, env: Record<string, string> = {}) {
  stubEnvs(env);
  return testConnection({
    config: { cloud: "aws", regions: ["us-east-1"], read },
    secrets: { read: { secretAccessKey: "test" } },
  });
}

const backend = (config: object, secrets: BackendSecrets = {}) =>
  testBackend({ config: backendConfigSchema.parse(config), secrets });
const google = (file: string) =>
  backend({ type: "gcs", bucket: "states", endpoint: url, credentialsFile: join(folder, file) });
const azure = { type: "azurerm", storageAccount: "acme", container: "states" };

async function webhook() {
  const { id } = await use.saveChannel(SYSTEM, {
    name: "hook",
    type: "webhook",
    url: `${url}/hook`,
    events: ["scan-failed"],
  });
  return use.testChannel(SYSTEM, { id });
}

const CLIENTS: [client: string, first: RegExp, call: () => Promise<unknown>][] = [
  ["an AWS client", /^POST http:\S+\/$/, () => aws(KEYS)],
  [
    "AWS's AssumeRole",
    /^POST /,
    () => aws({ method: "role", roleArn: ROLE }, { AWS_ACCESS_KEY_ID: "a", AWS_SECRET_ACCESS_KEY: "b" }),
  ],
  [
    "AWS's web identity",
    /^POST /,
    () => aws({ method: "ambient" }, { AWS_ROLE_ARN: ROLE, AWS_WEB_IDENTITY_TOKEN_FILE: join(folder, "token") }),
  ],
  [
    "AWS's SSO, from the environment",
    /federation\/credentials/,
    () => aws({ method: "ambient" }, { AWS_PROFILE: "sso" }),
  ],
  ["AWS's SSO, from a named profile", /federation\/credentials/, () => aws({ method: "profile", profile: "sso" })],
  [
    "a cloud's REST API",
    /^GET .*account/,
    () =>
      testConnection({
        config: { cloud: "digitalocean", endpoint: url, read: { method: "token" } },
        secrets: { read: { token: "t" } },
      }),
  ],
  [
    "S3",
    /^GET .*\/states/,
    () => backend({ type: "s3", bucket: "states", region: "us-east-1", auth: KEYS }, { secretAccessKey: "test" }),
  ],
  ["Cloud Storage", /storage\/v1/, () => backend({ type: "gcs", bucket: "states", endpoint: url }, { token: "t" })],
  ["Google's sign-in", /^GET .*google-token/, () => google("google-url.json")],
  ["Google's token exchange", /^CONNECT /, () => google("google-file.json")],
  ["Azure's storage", /comp=list/, () => backend({ ...azure, endpoint: url }, { accessKey: "a2V5" })],
  [
    "Azure's sign-in",
    /^CONNECT /,
    // With this tenant, the library asks no host but the authority.
    () => backend({ ...azure, endpoint: `https://${host}`, tenantId: "adfs", clientId: "id" }, { clientSecret: "s" }),
  ],
  ["the http backend", /^GET .*\/state$/, () => backend({ type: "http", address: `${url}/state` })],
  ["HCP Terraform", /workspaces/, () => backend({ type: "hcp", organization: "acme", endpoint: url }, { token: "t" })],
  [
    "a forge",
    /pulls/,
    () =>
      openChangeRequest(
        { forge: { kind: "github", origin: url, project: "acme/infra" }, token: "t", base: "main" },
        { branch: "fix", title: "Fix", body: "" },
      ),
  ],
  ["a module registry", /^CONNECT /, () => newestVersion({ host }, "acme/vpc/aws")],
  ["git", /info\/refs/, () => testRemote({ config: { kind: "https", url: `${url}/infra.git` } })],
  ["a webhook", /^POST .*\/hook$/, webhook],
  [
    "OpenID Connect",
    /^CONNECT /,
    () => discoverIssuer({ issuer: `https://${host}`, clientId: "suture" } as never, "s"),
  ],
  [
    "a pushed report",
    /^POST .*reports$/,
    () => pushReport({ url: new URL(`${url}/api/v1/reports`), token: "t" }, reportOf([]), { files: {}, diffs: [] }),
  ],
];

test.each(CLIENTS)("%s goes through the proxy, and its refusal is told in plain words", async (_, first, call) => {
  stubEnvs({ HTTP_PROXY: `http://${proxyHost}`, HTTPS_PROXY: `http://${proxyHost}` });
  const error = await call().catch((thrown) => thrown);
  expect(proxied[0]).toMatch(first);
  expect(proxied.filter((line) => !line.includes(host))).toEqual([]);
  expect(direct).toEqual([]);
  expect(error).toMatchObject({ expected: true });
  expect((error as Error).message).not.toMatch(/\wError|UND_|\$|undefined|[Dd]eserializ|fetch failed/);
});

test.each<[string, () => Record<string, string>, boolean]>([
  ["in lower case", () => ({ http_proxy: `http://${proxyHost}` }), true],
  ["with no scheme", () => ({ HTTP_PROXY: proxyHost }), true],
  ["only for HTTPS", () => ({ HTTPS_PROXY: proxyHost }), false],
  ["with the host in NO_PROXY", () => ({ HTTP_PROXY: proxyHost, NO_PROXY: `.example.com, ${HOST}` }), false],
  ["with the host in no_proxy", () => ({ HTTP_PROXY: proxyHost, no_proxy: HOST }), false],
  ["with * in NO_PROXY", () => ({ HTTP_PROXY: proxyHost, NO_PROXY: "*" }), false],
  ["with another host in NO_PROXY", () => ({ HTTP_PROXY: proxyHost, NO_PROXY: "example.com" }), true],
])("a proxy %s routes our client and git alike", async (_, env, isUsed) => {
  stubEnvs(env());
  await request(url);
  await testRemote({ config: { kind: "https", url: `${url}/infra.git` } }).catch(() => {});
  expect([proxied.length, direct.length]).toEqual(isUsed ? [2, 0] : [0, 2]);
});

test("a proxy's password is sent to it, and quoted in no message", async () => {
  stubEnvs({ HTTP_PROXY: `http://me:p%40ss@${proxyHost}` });
  await request(url);
  expect(logins).toEqual([`Basic ${btoa("me:p@ss")}`]);
  await expect(request(`https://${host}`)).rejects.toThrow(
    `Cannot reach ${host}: the proxy wants a user name and password. Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY.`,
  );
  stubEnvs({ HTTPS_PROXY: "http://me:p@ss@:x" });
  await expect(request(url)).rejects.toThrow(/^HTTPS_PROXY is not a proxy's address. [^@]*$/);
});

test("this machine is reached directly, and a tunnel keeps a backend's own CA", async () => {
  const states = await serve(() => [200, { version: 4 }]);
  const front = await startTlsFront(HOST, states.url);
  onTestFinished(async () => void (await Promise.all([states.stop(), front.stop()])));
  stubEnvs({ HTTP_PROXY: proxyHost, HTTPS_PROXY: front.env.HTTPS_PROXY });
  expect([(await request(states.url)).status, proxied]).toEqual([200, []]);

  const config = { type: "http", address: `https://${host}/state` };
  await expect(backend(config)).rejects.toThrow("its certificate is not trusted");
  const caCertificate = await readFile(front.env.SSL_CERT_FILE, "utf8");
  expect((await backend({ ...config, caCertificate })).message).toMatch(/^Found 1 state/);
});
