import { CreateQueueCommand, SQSClient } from "@aws-sdk/client-sqs";
import { PutParameterCommand, SSMClient } from "@aws-sdk/client-ssm";
import { decode } from "@msgpack/msgpack";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { openProviderPool } from "../../../lib/providers/host/pool";
import type { ProviderPool, ProviderSetup } from "../../../lib/providers/types";
import { sensitivePaths } from "../../../lib/providers/values/marks";
import { isWrite, type Moto, startMoto, startProxy } from "../../support";
import { providersCache, rigProvider } from "../../support/providers";

let moto: Moto;
let proxy: Awaited<ReturnType<typeof startProxy>>;
let pool: ProviderPool;
let sqs: SQSClient;

beforeAll(async () => {
  moto = await startMoto();
  proxy = await startProxy(moto.url);
  pool = openProviderPool({ cacheDir: providersCache() });
  sqs = new SQSClient(moto.config());
});
afterAll(() => Promise.all([pool.close(), proxy.stop(), moto.stop()]));

const setupOf = (which: "aws" | "aws5"): ProviderSetup => ({
  provider: rigProvider(which),
  settings: { region: "us-east-1", max_retries: "1", no_such_setting: true },
  credentialsKey: "moto",
  credentials: async () => ({ env: { ...moto.env, ...proxy.env } }),
});

async function storedQueue(name: string) {
  const { QueueUrl } = await sqs.send(new CreateQueueCommand({ QueueName: name, Attributes: { DelaySeconds: "9" } }));
  return { type: "aws_sqs_queue", schemaVersion: 0, attributes: { id: QueueUrl!, url: QueueUrl!, name } };
}

describe.each(["aws", "aws5"] as const)("the provider %s", (which) => {
  it("reads, plans and finds a resource gone, without a write", async () => {
    const stored = await storedQueue(`${which}-jobs`);
    const { name, url } = stored.attributes;
    proxy.calls.length = 0;
    const provider = await pool.acquire(setupOf(which));
    const live = (await provider.read(await provider.upgrade(stored)))!;
    expect(live.value).toMatchObject({ delay_seconds: 9, arn: expect.stringContaining(name) });

    const config = { name, delay_seconds: "9", max_message_size: live.value.max_message_size! };
    const same = await provider.plan(live, config);
    expect(same).toMatchObject({ unknownPaths: [], replacePaths: [], legacyTypeSystem: true });
    expect(same.planned).toEqual(live.value);
    const changed = await provider.plan(live, { ...config, delay_seconds: null });
    expect(changed.planned).toEqual({ ...live.value, delay_seconds: 0 });
    expect((await provider.plan(live, { ...config, name: "other" })).replacePaths).toEqual([["name"]]);

    await expect(provider.apply(live, changed)).rejects.toThrow("reading only");
    await expect(provider.plan(live, { colour: "red" })).rejects.toThrow("has no argument colour");
    await provider.validate(stored.type, { name });
    await expect(provider.validate(stored.type, { delay_seconds: 901 })).rejects.toThrow(/range.*at delay_seconds/s);
    await expect(provider.upgrade({ ...stored, schemaVersion: 9 })).rejects.toThrow("is older than");
    expect(await provider.schema("aws_nothing")).toBeUndefined();

    const flat = await provider.upgrade({
      ...stored,
      flat: true,
      attributes: { id: url, "tags.%": "1", "tags.a": "b" },
    });
    expect(flat.value.tags).toEqual({ a: "b" });
    expect(proxy.calls.filter(isWrite)).toEqual([]);

    const parameter = await provider.upgrade({
      type: "aws_ssm_parameter",
      schemaVersion: 0,
      attributes: { id: "none" },
    });
    expect(await provider.read(parameter)).toBeUndefined();
    provider.release();
  });
});

it("passes an identity through, and keeps a write-only value out of the plan", async () => {
  await new SSMClient(moto.config()).send(new PutParameterCommand({ Name: "key", Type: "String", Value: "first" }));
  const provider = await pool.acquire(setupOf("aws"));
  const identity = { schemaVersion: 0, value: { account_id: "123456789012", region: "us-east-1", name: "key" } };
  const attributes = { id: "key", name: "key", region: "us-east-1" };
  const stored = { type: "aws_ssm_parameter", schemaVersion: 0, attributes, identity };
  const live = (await provider.read(await provider.upgrade(stored)))!;
  expect(Buffer.from(live.identity!).toString()).toContain("123456789012");
  expect(sensitivePaths((await provider.schema(stored.type))!, live.value)).toEqual([["value"]]);

  const config = { name: "key", type: "String", value_wo: "planted-secret", value_wo_version: 1 };
  await provider.validate(stored.type, config);
  const plan = await provider.plan(live, config);
  expect(plan.planned).toMatchObject({ value_wo: null, value_wo_version: 1 });
  expect(plan.unknownPaths).toContainEqual(["has_value_wo"]);

  const foreign = { ...stored, identity: { ...identity, value: { ...identity.value, name: "another" } } };
  await expect(provider.read(await provider.upgrade(foreign))).rejects.toThrow(/identity/i);
  provider.release();
});

it("upgrades an identity of an older version", async () => {
  const provider = await pool.acquire(setupOf("aws"));
  const identity = { schemaVersion: 0, value: { account_id: "123456789012", region: "us-east-1", url: "the-url" } };
  const upgraded = await provider.upgrade({ type: "aws_sqs_queue", schemaVersion: 0, attributes: {}, identity });
  expect(decode(upgraded.identity!)).toEqual({ url: "the-url" });
  provider.release();
});

it("applies the very plan that it made, and no other", async () => {
  await new SSMClient(moto.config()).send(new PutParameterCommand({ Name: "mode", Type: "String", Value: "drifted" }));
  const provider = await pool.acquire({ ...setupOf("aws"), writable: true });
  const stored = { type: "aws_ssm_parameter", schemaVersion: 0, attributes: { id: "mode", name: "mode" } };
  const live = (await provider.read(await provider.upgrade(stored)))!;
  const config = { name: "mode", type: "String", value: "declared" };
  const plan = await provider.plan(live, config);

  await expect(provider.apply({ ...live, value: { ...live.value, value: "later" } }, plan)).rejects.toThrow(
    "Plan again",
  );
  await expect(provider.apply(live, await provider.plan(live, { ...config, name: "new" }))).rejects.toThrow("replace");
  const applied = await provider.apply(live, plan);
  expect((await provider.read(applied))!.value).toMatchObject({ value: "declared", version: 2 });
  provider.release();
});
