import { GetItemCommand } from "@aws-sdk/client-dynamodb";
import { DeleteObjectCommand, GetObjectCommand, ListObjectsV2Command, PutObjectCommand } from "@aws-sdk/client-s3";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { discoverStates, openStore } from "../../../lib/backends/backend";
import { sourceFromBlock } from "../../../lib/backends/block/state-source";
import { md5 } from "../../../lib/backends/checksum";
import { planSurgery } from "../../../lib/surgery/plan/planner";
import { awsError, startMinio, startMoto, startProxy, tempFolder, terraformIn } from "../../support";
import { pending } from "../../support/pending";
import { executeInMemory, memoryVault } from "../../support/surgery";
import { IS_THOROUGH } from "../../support/thorough";
import { S3_EMULATOR_SETTINGS, createBucket, createLockTable, registeredS3 } from "../backends/s3-setup";
import { surgeon } from "./surgeon";

const backendFile = (settings) => ({
  "backend.tf.json": JSON.stringify({
    terraform: { backend: { s3: { ...S3_EMULATOR_SETTINGS, bucket: "states", ...settings } } },
  }),
});
const item = (index: number) => `terraform_data.item[${index}]`;
const items = (count: number) => `resource "terraform_data" "item" { count = ${count} }`;
const ITEMS = items(32);

/** Plans in this process, with nothing but the state's own lock between one surgery and another. */
async function excision(source, address: string) {
  const [entries, vault] = [[], memoryVault()];
  const stack = { name: "app", source, code: async () => undefined };
  const plan = await planSurgery(stack, { kind: "excise", targets: [{ target: address }] }, vault);
  return () => executeInMemory(plan, stack, vault, entries, 200_000);
}

describe("with a lock file and a DynamoDB table", () => {
  const SETTINGS = { key: "app.tfstate", use_lockfile: true, dynamodb_table: "locks", encrypt: true };
  let moto, proxy, s3, dynamo, dir, terraform, cli, source;
  let next = 0;

  beforeAll(async () => {
    moto = await startMoto();
    proxy = await startProxy(moto.url);
    [s3, dynamo] = await Promise.all([createBucket(moto.config(), "states"), createLockTable(moto.config(), "locks")]);
    dir = await tempFolder({ "main.tf": ITEMS, ...backendFile(SETTINGS) });
    terraform = terraformIn(dir, moto);
    await terraform.init();
    await terraform.apply();
    cli = await surgeon(dir, moto.env);
    const { location } = sourceFromBlock({ type: "s3", config: { bucket: "states", ...SETTINGS } }, { dir });
    source = { backend: registeredS3(proxy.url, moto.config().credentials, "states"), location };
  });
  afterEach(() => void (proxy.intercept = undefined));
  afterAll(() => Promise.all([proxy?.stop(), moto?.stop()]));

  const object = { Bucket: "states", Key: "app.tfstate" };
  const body = async () => (await s3.send(new GetObjectCommand(object))).Body.transformToString();
  const digest = async () =>
    (await dynamo.send(new GetItemCommand({ TableName: "locks", Key: { LockID: { S: "states/app.tfstate-md5" } } })))
      .Item?.Digest.S;
  const isStatePut = (call) => call.method === "PUT" && /app\.tfstate(\?|$)/.test(call.path);
  const onFirstPut = (act) => {
    let isFirst = true;
    proxy.intercept = (call, forward) =>
      isStatePut(call) && isFirst ? ((isFirst = false), act(call, forward)) : undefined;
  };

  async function expectOneExcision(before: string, index: number, writes = 1) {
    const [was, now] = [JSON.parse(before), await body()];
    was.serial += writes;
    was.resources[0].instances = was.resources[0].instances.filter((instance) => instance.index_key !== index);
    expect(JSON.parse(now)).toEqual(was);
    expect(await digest()).toBe(md5(Buffer.from(now)));
    expect((await (await openStore(source)).status()).locked).toBe(false);
  }

  test("Terraform accepts the state and its digest, and the write is conditional and encrypted", async () => {
    const before = await body();
    expect(await (await excision(source, item(next)))()).toMatchObject({ status: "succeeded" });
    await expectOneExcision(before, next);
    expect(proxy.calls.find(isStatePut).headers).toMatchObject({
      "if-match": expect.any(String),
      "x-amz-server-side-encryption": "AES256",
    });
    expect(await pending(terraform)).toEqual([`create ${item(next++)}`]);
  });

  test("after a 412 the edit is made again on the new state, losing neither", async () => {
    const before = JSON.stringify({ ...JSON.parse(await body()), rival: true });
    onFirstPut(async () => void (await s3.send(new PutObjectCommand({ ...object, Body: before }))));
    expect(await (await excision(source, item(next)))()).toMatchObject({ status: "succeeded" });
    await expectOneExcision(before, next++);
  });

  test.each([
    ["a 409 is tried again", (call) => awsError(call, "ConditionalRequestConflict", 409)],
    ["a write that landed but got no reply is not made twice", async (_, forward) => (await forward(), "drop")],
  ])("%s", async (_, act) => {
    const before = await body();
    onFirstPut(act);
    expect(await (await excision(source, item(next)))()).toMatchObject({ status: "succeeded" });
    await expectOneExcision(before, next++);
  });

  const isRead = (call, suffix = "") =>
    call.method === "GET" && call.path.split("?")[0].endsWith(`app.tfstate${suffix}`);
  const cut = async (forward) => ({ ...(await forward()), isCut: true });
  const lockObject = { Bucket: "states", Key: "app.tfstate.tflock" };

  test("replies that are cut, from the lock file and in the read-back, are asked for again", async () => {
    const [before, run] = [await body(), await excision(source, item(next))];
    const left = { lock: 1, state: 0 };
    proxy.intercept = (call, forward) => {
      if (isStatePut(call)) Object.assign(left, { lock: 1, state: 1 });
      if (isRead(call, ".tflock") && left.lock-- > 0) return cut(forward);
      if (isRead(call) && left.state-- > 0) return cut(forward);
    };
    expect(await run()).toMatchObject({ status: "succeeded", message: expect.stringMatching(/serial \d+\.$/) });
    expect(left).toEqual({ lock: -1, state: -1 });
    proxy.intercept = undefined;
    await expectOneExcision(before, next++);
  });

  test.each([
    ["accepted", "succeeded", "accepted the write, but it could not be read back"],
    ["not confirmed", "failed", "It is not known whether the write"],
  ])("a write that was %s and cannot be read back says just that", async (fate, status, words) => {
    const [before, run] = [await body(), await excision(source, item(next))];
    let hasWritten = false;
    proxy.intercept = async (call, forward) => {
      if (isRead(call) && hasWritten) return cut(forward);
      if (!isStatePut(call)) return undefined;
      hasWritten = true;
      const reply = await forward();
      return fate === "accepted" ? reply : "drop";
    };
    expect(await run()).toMatchObject({ status, message: expect.stringContaining(words) });
    proxy.intercept = undefined;
    expect(await run()).toMatchObject({ status: "succeeded" });
    await expectOneExcision(before, next++);
  });

  test("a lock request that lands after its apply has exited is freed by any later apply", async () => {
    const [before, first] = [await body(), await cli.plan("excise", item(next))];
    const [second, late] = [await cli.plan("excise", item(next + 1)), []];
    proxy.intercept = (call, forward) =>
      call.method === "PUT" && call.path.includes(".tflock") ? (late.push(forward), "drop") : undefined;
    const { stderr } = await cli.run(["apply", first.file], { AWS_ENDPOINT_URL: proxy.url });
    expect(stderr).toContain("Nothing was changed. If the request still takes the lock");
    proxy.intercept = undefined;
    const isLocked = async () => (await (await openStore(source)).status()).locked;
    await late[0]();
    expect(await isLocked()).toBe(true);
    expect((await cli.apply(second.file)).stderr).toContain("Free the lock that an earlier surgery left");
    await expectOneExcision(before, next + 1);

    await cli.apply(first.file);
    await late[1]();
    expect(await isLocked()).toBe(true);
    expect((await cli.apply(first.file)).stdout).toContain("applied earlier");
    expect(await isLocked()).toBe(false);
    next += 2;
  });

  test("a lock that no journal of ours names stays, and its id and the command are given", async () => {
    const { file } = await cli.plan("excise", item(next));
    const Body = JSON.stringify({
      ID: "4f1c-77",
      Who: "suture@elsewhere",
      Info: "Suture surgery 1",
      Version: "suture",
    });
    await s3.send(new PutObjectCommand({ ...lockObject, Body }));
    const { stderr } = await cli.tryApply(file, "--lock-timeout", "0");
    const { locked } = await (await openStore(source)).status();
    await s3.send(new DeleteObjectCommand(lockObject));
    expect([stderr, locked]).toEqual([expect.stringContaining('"terraform force-unlock 4f1c-77"'), true]);
  });

  test("a denied write names the permission, and the plan can be run again", async () => {
    const [before, run] = [await body(), await excision(source, item(next))];
    onFirstPut((call) => awsError(call, "AccessDenied"));
    expect(await run()).toMatchObject({
      status: "failed",
      retryable: true,
      message: expect.stringContaining("s3:PutObject"),
    });
    expect(await body()).toBe(before);
    expect(await run()).toMatchObject({ status: "succeeded" });
    await expectOneExcision(before, next++);
  });

  test("a state that is deleted under us is not created again", async () => {
    const before = await body();
    onFirstPut(async () => void (await s3.send(new DeleteObjectCommand(object))));
    expect(await (await excision(source, item(next)))()).toMatchObject({ status: "stale" });
    expect((await s3.send(new ListObjectsV2Command({ Bucket: "states" }))).KeyCount).toBe(0);
    await s3.send(new PutObjectCommand({ ...object, Body: before }));
  });

  test.each([
    "Check the policy",
    "Lock",
    "Check that",
    "Back up",
    "Prepare",
    "Drop",
    "Write",
    "Record",
    "Read the state back",
    "Unlock",
  ])("kill -9 at the step %j loses nothing", async (step) => {
    const [before, { file }] = [await body(), await cli.plan("excise", item(next))];
    await cli.killAt(step, file);
    expect([undefined, md5(Buffer.from(await body()))]).toContain(await digest());
    await cli.apply(file);
    await expectOneExcision(before, next++);
  });

  test("the next surgery settles an interrupted one, and recovery leaves another's lock alone", async () => {
    const [first, second] = [await cli.plan("excise", item(next)), await cli.plan("excise", item(next + 1))];
    await cli.killAt("Lock", first.file);
    const theirs = await (await openStore(source)).lock({ ID: "theirs", Who: "ci@runner" });
    expect((await cli.tryApply(first.file, "--lock-timeout", "0")).stderr).toMatch(/Error: .* locked by ci@runner/);
    await theirs.release();
    await cli.killAt("Back up", first.file);
    const before = await body();
    expect((await cli.apply(second.file)).stderr).toContain("interrupted before it changed anything");
    await expectOneExcision(before, next + 1);
    expect(await pending(terraform)).toHaveLength(next + 1);
  });

  test("a backend with no lock is refused unless that is allowed", async () => {
    await s3.send(new PutObjectCommand({ Bucket: "states", Key: "bare.tfstate", Body: await body() }));
    const files = { "main.tf": ITEMS, ...backendFile({ key: "bare.tfstate" }) };
    expect((await (await surgeon(await tempFolder(files), moto.env)).tryPlan("excise", item(31))).stderr).toContain(
      "has no lock",
    );
    const allowed = await surgeon(
      await tempFolder({ ...files, ".suture.yml": "surgery: { allowUnlocked: true }" }),
      moto.env,
    );
    expect((await allowed.apply((await allowed.plan("excise", item(31))).file)).stdout).toContain("Removed");
  });

  test("discovery finds workspaces and oddly named states, and skips markers and locks", async () => {
    await createBucket(moto.config(), "many");
    const state = await body();
    const objects = {
      "app/": "",
      "app/x.tfstate": state,
      "app/x.tfstate.tflock": "{}",
      "app/network": state,
      "app/notes": "{}",
      "env:/staging/": "",
      "env:/staging/app/x.tfstate": state,
      "envs/prod/app/x.tfstate": state,
      "env:/staging/other.tfstate": state,
    };
    for (const [Key, Body] of Object.entries(objects))
      await s3.send(new PutObjectCommand({ Bucket: "many", Key, Body: Buffer.from(Body) }));
    const found = await discoverStates(
      registeredS3(moto.url, moto.config().credentials, "many", { prefix: "app/", workspaceKeyPrefix: "envs" }),
    );
    expect(found.map(({ workspace, key }) => `${workspace} ${key}`)).toEqual([
      "default app/network",
      "default app/x.tfstate",
      "staging env:/staging/app/x.tfstate",
      "prod envs/prod/app/x.tfstate",
    ]);
  });
});

test.runIf(IS_THOROUGH)("on MinIO, 20 concurrent excisions and racing applies lose no update", async () => {
  const minio = await startMinio();
  try {
    await createBucket(minio.config(), "states");
    const settings = { key: "race.tfstate", use_lockfile: true };
    const added = 'resource "terraform_data" "added" { count = 6 }';
    const dir = await tempFolder({ "main.tf": `${items(24)}\n${added}`, ...backendFile(settings) });
    const terraform = terraformIn(dir, minio);
    await terraform.init();
    await terraform.apply("-target=terraform_data.item");
    const { location } = sourceFromBlock({ type: "s3", config: { bucket: "states", ...settings } }, { dir });
    const source = { backend: registeredS3(minio.url, minio.keys, "states"), location };
    const runs = await Promise.all(Array.from({ length: 20 }, (_, index) => excision(source, item(index))));

    // Terraform gives up at once when a lock vanishes while it looks at the holder, so it is simply started again.
    async function add(index: number) {
      for (;;) {
        const { code, stderr } = await terraform.run([
          "apply",
          "-auto-approve",
          "-no-color",
          `-target=terraform_data.added[${index}]`,
        ]);
        if (code === 0) return;
        expect(stderr).toContain("Error acquiring the state lock");
      }
    }
    await add(0);
    const applies = (async () => {
      for (let index = 1; index < 6; index++) await add(index);
    })();
    const [outcomes] = await Promise.all([Promise.all(runs.map((run) => run())), applies]);

    expect(outcomes.map(({ status }) => status)).toEqual(Array(20).fill("succeeded"));
    const expected = [
      ...[0, 1, 2, 3, 4, 5].map((index) => `terraform_data.added[${index}]`),
      ...[20, 21, 22, 23].map(item),
    ];
    expect((await terraform.exec("state", "list")).trim().split("\n")).toEqual(expected);
  } finally {
    await minio.stop();
  }
});
