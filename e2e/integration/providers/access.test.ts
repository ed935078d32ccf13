/** The real providers, configured as the server configures them. */
import { CreateKeyPairCommand, EC2Client } from "@aws-sdk/client-ec2";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import type { JsonObject } from "../../../lib/base/json";
import { type Account, openSession } from "../../../lib/clouds";
import { openProviderPool } from "../../../lib/providers/host/pool";
import { PROVIDER_BLOCK } from "../../../lib/providers/host/schema-cache";
import type { ProviderPool } from "../../../lib/providers/types";
import { connectedProviderAccess } from "../../../lib/stack/provider-access";
import { isWrite, MOTO_ACCOUNT, startMoto, startProxy } from "../../support";
import { providersCache, rigProvider } from "../../support/providers";
import { PARENT, PROJECT, startGoogle } from "../clouds/servers/google";

let pool: ProviderPool;
beforeAll(() => void (pool = openProviderPool({ cacheDir: providersCache() })));
afterAll(() => pool.close());
afterEach(() => void vi.unstubAllEnvs());

async function readerFor(which: Parameters<typeof rigProvider>[0], account: Account) {
  const provider = rigProvider(which);
  const session = openSession(account);
  onTestFinished(session.close);
  const granted = await connectedProviderAccess({
    ...provider,
    link: { session, account: (await session.identity()).account, isVouched: true },
    settingNames: async () => Object.keys((await pool.schema(provider, PROVIDER_BLOCK))!.attributes),
  });
  if ("reason" in granted) throw new Error(granted.reason);
  const hosted = await pool.acquire({ ...granted, provider });
  return async (type: string, attributes: JsonObject) => {
    const { version } = (await hosted.schema(type))!;
    return (await hosted.read(await hosted.upgrade({ type, schemaVersion: version, attributes })))?.value;
  };
}

test("AWS's provider starts with one call, builds ARNs of the account, and reaches S3 Control", async () => {
  const moto = await startMoto();
  const proxy = await startProxy(moto.url);
  onTestFinished(async () => void (await Promise.all([proxy.stop(), moto.stop()])));
  // Any request for the real internet ends at the proxy.
  vi.stubEnv("HTTPS_PROXY", proxy.url);
  await new EC2Client(moto.config()).send(new CreateKeyPairCommand({ KeyName: "deploy" }));
  await new S3Client({ ...moto.config(), forcePathStyle: true }).send(new CreateBucketCommand({ Bucket: "assets" }));

  for (const which of ["aws", "aws5"] as const) {
    proxy.calls.length = 0;
    const read = await readerFor(which, {
      config: {
        cloud: "aws",
        regions: ["us-east-1"],
        endpoint: proxy.url,
        read: { method: "keys", accessKeyId: "reader" },
      },
      secrets: { read: { secretAccessKey: "secret" } },
    });
    // The session's, then the provider's.
    expect(proxy.calls.map(({ action }) => action)).toEqual(["GetCallerIdentity", "GetCallerIdentity"]);
    expect(await read("aws_key_pair", { id: "deploy" })).toMatchObject({
      arn: `arn:aws:ec2:us-east-1:${MOTO_ACCOUNT}:key-pair/deploy`,
    });
    expect(await read("aws_s3_bucket", { id: "assets" })).toMatchObject({ bucket: "assets" });
    expect(await read("aws_s3_account_public_access_block", { id: MOTO_ACCOUNT })).toBeUndefined();
    expect(proxy.calls.some(({ headers }) => headers.host?.startsWith(`${MOTO_ACCOUNT}.`))).toBe(true);
    expect(proxy.calls.filter((call) => isWrite(call) || !call.headers.authorization?.includes("=reader/"))).toEqual(
      [],
    );
  }
});

test("Google's provider reads a service that the sweep does not know from the account's endpoint", async () => {
  const google = await startGoogle();
  onTestFinished(google.stop);
  google.data.set("topics/orders", { name: `${PARENT}/topics/orders`, messageRetentionDuration: "900s" });
  const read = await readerFor("google", {
    config: { cloud: "gcp", project: PROJECT, regions: [], endpoint: google.url, read: { method: "token" } },
    secrets: { read: { token: "reader" } },
  });
  expect(await read("google_pubsub_topic", { id: `${PARENT}/topics/orders`, name: "orders" })).toMatchObject({
    project: PROJECT,
    message_retention_duration: "900s",
  });
  expect(new Set(google.requests.map(({ method, authorization }) => `${method} ${authorization}`))).toEqual(
    new Set(["GET Bearer reader"]),
  );
});
