import { createHmac, hash } from "node:crypto";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { type JsonReply, type JsonRequest, serveJson } from "../../../sandbox/json-server";
import { type Account, accountConfigSchema } from "../../account";
import { signIn } from "../sign-in";

const SERVER = "https://cluster.invalid";
const SUBSCRIPTION = "5ab5c41b-0000-4000-8000-000000000001";
const EKS = { service: "eks", account: "111111111111", region: "eu-west-1", name: "prod" };

afterEach(() => void vi.useRealTimers());

function clusterOn(host: () => object | undefined, managed: object, more: object = {}): Account {
  const auth = { method: "cloud" };
  const config = accountConfigSchema.parse({ cloud: "kubernetes", managed, read: auth, write: auth, ...more });
  return { config, host: async () => host() as Account };
}

async function cloudAnswering(answer: (request: JsonRequest) => JsonReply) {
  const server = await serveJson(answer);
  onTestFinished(server.stop);
  return server;
}

function awsAccount(endpoint: string, regions = ["us-east-1"]) {
  const [read, write] = ["READER", "WRITER"].map((accessKeyId) => ({ method: "keys", accessKeyId }));
  const secrets = { read: { secretAccessKey: "one" }, write: { secretAccessKey: "two", sessionToken: "a+b/c=" } };
  return { config: { cloud: "aws", regions, endpoint, read, write }, secrets };
}

const urlIn = (token = "") => new URL(Buffer.from(token.replace(/^k8s-aws-v1\./, ""), "base64url").toString());

/** Signature Version 4, as STS checks it once the cluster has added its own name as a header. */
function signatureOf(url: URL, cluster: string, secret: string): string {
  const { "X-Amz-Signature": _, ...query } = Object.fromEntries(url.searchParams);
  const pairs = Object.keys(query)
    .sort()
    .map((name) => `${name}=${encodeURIComponent(query[name])}`);
  const headers = [`host:${url.host}`, `x-k8s-aws-id:${cluster}`, "", "host;x-k8s-aws-id"];
  const request = ["GET", "/", pairs.join("&"), ...headers, hash("sha256", "")].join("\n");
  const scope = query["X-Amz-Credential"].split("/").slice(1);
  const signed = ["AWS4-HMAC-SHA256", query["X-Amz-Date"], scope.join("/"), hash("sha256", request)].join("\n");
  const sign = (key: Buffer, part: string) => createHmac("sha256", key).update(part).digest();
  return [...scope, signed].reduce(sign, Buffer.from(`AWS4${secret}`)).toString("hex");
}

test("EKS: the address is read with the keys for scans, and a token is a presigned call for that cluster", async () => {
  const cluster = { endpoint: SERVER, certificateAuthority: { data: btoa("CA") } };
  const aws = await cloudAnswering(() => ({ body: { cluster } }));
  const connection = await signIn(
    clusterOn(() => awsAccount(aws.url), EKS),
    "write",
  );
  expect(connection).toMatchObject({ server: SERVER, ca: "CA" });
  expect(aws.requests).toMatchObject([
    { path: "/clusters/prod", authorization: expect.stringMatching(/Credential=READER\/\d{8}\/eu-west-1\/eks\//) },
  ]);

  const { token, expiresAt } = await connection.credentials();
  const url = urlIn(token);
  expect(token).toMatch(/^k8s-aws-v1\.[\w-]+$/);
  expect(url.origin + url.pathname).toBe("https://sts.eu-west-1.amazonaws.com/");
  expect(Object.fromEntries(url.searchParams)).toEqual({
    Action: "GetCallerIdentity",
    Version: "2011-06-15",
    "X-Amz-Algorithm": "AWS4-HMAC-SHA256",
    "X-Amz-Credential": expect.stringMatching(/^WRITER\/\d{8}\/eu-west-1\/sts\/aws4_request$/),
    "X-Amz-Date": expect.any(String),
    "X-Amz-Expires": "60",
    "X-Amz-Security-Token": "a+b/c=",
    "X-Amz-SignedHeaders": "host;x-k8s-aws-id",
    "X-Amz-Signature": signatureOf(url, "prod", "two"),
  });
  expect(expiresAt!.getTime() - Date.now()).toBeLessThan(15 * 60_000);
});

test("EKS: each new token takes the cloud account as it is then", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const aws = await cloudAnswering(() => ({ status: 403 }));
  let host: any = awsAccount(aws.url, ["cn-north-1"]);
  const managed = { ...EKS, region: "cn-north-1" };
  await expect(
    signIn(
      clusterOn(() => host, managed),
      "read",
    ),
  ).rejects.toThrow(/eks:DescribeCluster.*denied/);
  const account = clusterOn(() => host, managed, { endpoint: SERVER, ca: "BEGIN CERTIFICATE" });
  const { credentials } = await signIn(account, "read");
  const later = async () => (vi.advanceTimersByTime(9 * 60_000), urlIn((await credentials()).token));
  expect((await later()).host).toBe("sts.cn-north-1.amazonaws.com.cn");

  host = { ...host, config: { ...host.config, read: { method: "keys", accessKeyId: "ROTATED" }, write: undefined } };
  expect((await later()).searchParams.get("X-Amz-Credential")).toMatch(/^ROTATED/);
  await expect((await signIn(account, "write")).credentials()).rejects.toThrow("has no write credentials");
  host = undefined;
  await expect(later()).rejects.toThrow("cloud account 111111111111, which is not among the connections");
});

test("GKE: the project's access token, and the cluster's authority unless it is reached by name", async () => {
  const cluster = { endpoint: "203.0.113.1", masterAuth: { clusterCaCertificate: btoa("CA") } };
  const google = await cloudAnswering(() => ({ body: cluster }));
  const config = { cloud: "gcp", project: "shop", endpoint: google.url, read: { method: "token" } };
  const managed = { service: "gke", account: "shop", location: "europe-west1-b", name: "prod" };
  const account = clusterOn(() => ({ config, secrets: { read: { token: "access" } } }), managed);
  const { server, ca, credentials } = await signIn(account, "read");
  expect([server, ca, (await credentials()).token]).toEqual(["203.0.113.1", "CA", "access"]);
  expect(google.requests).toMatchObject([{ path: "/v1/projects/shop/locations/europe-west1-b/clusters/prod" }]);
  const endpoint = "gke.invalid";
  Object.assign(cluster, { endpoint, controlPlaneEndpointsConfig: { dnsEndpointConfig: { endpoint } } });
  expect(await signIn(account, "read")).toMatchObject({ server: endpoint, ca: undefined });
});

test("AKS: a token for the clusters' application, and only the address of Azure's kubeconfig", async () => {
  const clusters = [{ name: "prod", cluster: { server: SERVER, "certificate-authority-data": btoa("CA") } }];
  const value = btoa(JSON.stringify({ clusters, users: [{ name: "it", user: { exec: { command: "kubelogin" } } }] }));
  const azure = await cloudAnswering(({ path, body }) => {
    if (path === "/metadata/endpoints") return { body: { authentication: { loginEndpoint: azure.url } } };
    if (path.endsWith("/token")) return { body: { access_token: body.scope, expires_in: 3599 } };
    return { body: { kubeconfigs: [{ name: "clusterUser", value }] } };
  });
  const config = { cloud: "azure", tenantId: "shop", endpoint: azure.url, read: { method: "secret", clientId: "it" } };
  const managed = { service: "aks", account: SUBSCRIPTION.toUpperCase(), resourceGroup: "shop", name: "prod" };
  const account = clusterOn(() => ({ config, secrets: { read: { clientSecret: "one" } } }), managed);
  const { server, ca, credentials } = await signIn(account, "read");
  expect(azure.requests.at(-1)).toMatchObject({
    method: "POST",
    path: `/subscriptions/${SUBSCRIPTION}/resourceGroups/shop/providers/Microsoft.ContainerService/managedClusters/prod/listClusterUserCredential`,
  });
  expect([server, ca, await credentials()]).toEqual([
    SERVER,
    "CA",
    { token: "6dae42f8-4368-4678-94ff-3960e28e3630/.default", expiresAt: expect.any(Date) },
  ]);
});
