/** What happens when the other side takes a connection and never answers. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { withSignal } from "../../../lib/base/cancel";
import { HTTP_LIMITS } from "../../../lib/base/http";
import { syncMirror } from "../../../lib/git/mirror";
import { git } from "../../../lib/git/run";
import { SYSTEM } from "../../../lib/server/access/roles";
import { CONNECTION_TEST } from "../../../lib/server/connections/time-limit";
import { JOBS } from "../../../lib/server/jobs/all";
import { startWorker, type Worker } from "../../../lib/server/jobs/worker";
import * as use from "../../../lib/server/registry";
import { closeRuntime, db } from "../../../lib/server/runtime";
import { enqueueScans } from "../../../lib/server/scans/enqueue";
import { sealedEnvironment, startSilentServer, SUTURE_BIN, tempFolder, writeFiles } from "../../support";
import { stubSettings } from "../../support/stubs";
import { serve } from "../backends/servers/serve";
import { accountAt, bucketAt } from "../server/accounts";
import { openInstallation } from "../server/installation";

let silent: Awaited<ReturnType<typeof startSilentServer>>;
beforeEach(async () => void (silent = await startSilentServer()));
afterEach(() => silent.stop());

const until = (check: () => unknown) => vi.waitFor(check, { timeout: 40_000, interval: 20 });
const untilWaiting = (count: number) => until(() => expect(silent.waiting()).toBe(count));

// The connection is held by git's helper, remote-http, so it closes only when that has ended too.
describe("git", () => {
  test("a timeout ends its helper", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const failure = git(["ls-remote", `${silent.url}/infra.git`], { timeoutMs: 3_600_000 }).catch((error) => error);
    await untilWaiting(1);
    vi.advanceTimersByTime(3_600_000);
    expect((await failure).message).toBe(
      "git ls-remote did not finish in time. Check that the repository is reachable.",
    );
    await untilWaiting(0);
  });

  test("a fetch that two scans share ends when the second is cancelled", async () => {
    const [cache, first, second] = [await tempFolder(), new AbortController(), new AbortController()];
    const sync = ({ signal }: AbortController) =>
      withSignal(signal, () => syncMirror({ config: { kind: "https", url: `${silent.url}/infra.git` } }, cache)).catch(
        (error) => error,
      );
    const [one, other] = [sync(first), sync(second)];
    await untilWaiting(1);
    first.abort(new Error("first"));
    expect([(await one).message, silent.waiting()]).toEqual(["first", 1]);
    second.abort(new Error("second"));
    expect((await other).message).toBe("second");
    await untilWaiting(0);
  });
});

test.each([
  ["a git module", () => `module "m" { source = "git::${silent.url}/infra.git" }`, []],
  ["a state", () => `terraform {\n backend "http" { address = "${silent.url}" }\n}`, []],
  ["a state, in a deep scan", () => `terraform {\n backend "http" { address = "${silent.url}" }\n}`, ["--deep"]],
])("Ctrl-C ends the command and its wait for %s", async (_, code, flags) => {
  const cwd = await tempFolder();
  await writeFiles(cwd, { "main.tf": code(), "terraform.tfstate": JSON.stringify(stateOf([])) });
  const child = spawn(process.execPath, [SUTURE_BIN, "scan", ".", ...flags], {
    cwd,
    env: sealedEnvironment() as never,
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  await untilWaiting(1);
  child.kill("SIGINT");
  await Promise.all([once(child, "exit"), untilWaiting(0)]);
  expect(child.exitCode).not.toBe(0);
});

function stateOf(resources: object[]) {
  return { version: 4, terraform_version: "1.9.0", serial: 1, lineage: "a", outputs: {}, resources };
}

describe("the server", () => {
  let worker: Worker | undefined;
  beforeEach(async () => {
    await openInstallation({ SUTURE_SCAN_CONCURRENCY: "4" });
  });
  afterEach(async () => {
    worker?.interrupt();
    await worker?.stop();
    await closeRuntime();
  });

  const keys = { storageAccount: "acme", container: "states" };
  const testBackend = (config: object, secrets = {}) => use.testBackend(SYSTEM, { config, secrets } as never);
  const TESTS: [string, () => Promise<unknown>][] = [
    ["an AWS account", () => use.testAccount(SYSTEM, accountAt(silent.url))],
    ["an S3 bucket", () => use.testBackend(SYSTEM, { ...bucketAt(silent.url, "states") })],
    [
      "an Azure container",
      () => testBackend({ type: "azurerm", endpoint: silent.url, ...keys }, { accessKey: "a2V5" }),
    ],
    ["an http backend", () => testBackend({ type: "http", address: silent.url })],
    [
      "a PostgreSQL backend",
      () => testBackend({ type: "pg" }, { connectionString: `postgres://me@127.0.0.1:${silent.port}/states` }),
    ],
    [
      "a repository",
      () =>
        use.testRepository(SYSTEM, {
          config: { remote: { kind: "https", url: `${silent.url}/a.git` }, branch: "main" },
        }),
    ],
  ];

  test.each(TESTS)("the test of %s ends its requests when it is cancelled", async (_, run) => {
    stubSettings(CONNECTION_TEST, { limitMs: 3_600_000 });
    const cancel = new AbortController();
    const failure = withSignal(cancel.signal, run).catch((error) => error);
    await until(() => expect(silent.waiting()).toBeGreaterThan(0));
    cancel.abort(new Error("cancelled"));
    expect(await failure).toBe(cancel.signal.reason);
    await untilWaiting(0);
  });

  test.each(TESTS)("the test of %s gives up at its limit", async (_, run) => {
    stubSettings(CONNECTION_TEST, { limitMs: 50 });
    await expect(run()).rejects.toThrow(/^The \w+ did not answer within 0.05 seconds. Check its address/);
  });

  test("a bucket that is too large to search within a test still counts as reached", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    let page = 0;
    const endless = await serve(() => {
      if (++page === 2) vi.advanceTimersByTime(CONNECTION_TEST.limitMs);
      return [200, { items: [], nextPageToken: `page-${page}` }];
    });
    onTestFinished(endless.stop);
    expect(await testBackend({ type: "gcs", bucket: "states", endpoint: endless.url }, { token: "t" })).toEqual({
      message: "Reached gs://states/.",
      warnings: [expect.stringContaining("no time to search all of it")],
    });
  });

  async function addStacks(name: string, address: string, count: number) {
    const { id: backendId } = await use.saveBackend(SYSTEM, { name, config: { type: "http", address }, verify: false });
    const ids: string[] = [];
    for (let index = 0; index < count; index++) {
      const location = { type: "http", workspace: "default", address: `${address}/${name}-${index}` };
      const data = { name: `${name}-${index}`, subject: `${name}-${index}`, backendId, location, settings: {} };
      ids.push((await db().stack.create({ data })).id);
    }
    return ids;
  }

  /** Each state holds a queue in the AWS account, but for those of the stacks named healthy. */
  async function serveStates() {
    const queue = { arn: "arn:aws:sqs:us-east-1:111111111111:jobs", id: "https://sqs.example.com/111111111111/jobs" };
    const provider = 'provider["registry.terraform.io/hashicorp/aws"]';
    const resource = {
      mode: "managed",
      type: "aws_sqs_queue",
      name: "jobs",
      provider,
      instances: [{ attributes: queue }],
    };
    const server = await serve(({ url }) => [200, stateOf(url.pathname.includes("healthy") ? [] : [resource])]);
    onTestFinished(server.stop);
    return server.url;
  }

  const count = (status: string) => db().scan.count({ where: { status } });
  const untilScans = (status: string, wanted: number) => until(async () => expect(await count(status)).toBe(wanted));
  const startScanning = async () => void (worker = await startWorker(JOBS.filter(({ name }) => name === "scan")));

  test.each(["backend", "account"])(
    "a silent %s leaves a slot for a healthy stack, and a cancel frees the rest",
    async (which) => {
      stubSettings(HTTP_LIMITS, { silenceMs: 3_600_000 });
      const states = await serveStates();
      await use.saveAccount(SYSTEM, { ...accountAt(silent.url), verify: false });
      const stuck = await enqueueScans(await addStacks("stuck", which === "backend" ? silent.url : states, 12), {
        trigger: "manual",
      });
      await startScanning();
      // The scans of one account share its request.
      await untilWaiting(which === "backend" ? 3 : 1);

      await enqueueScans(await addStacks("healthy", states, 1), { trigger: "manual" });
      await untilScans("succeeded", 1);
      await until(async () => expect([await count("running"), await count("queued")]).toEqual([3, 9]));

      // One scan's cancel lets the next in, and does not disturb those that share its session.
      await use.cancelScan(SYSTEM, await db().scan.findFirstOrThrow({ where: { status: "running" } }));
      await untilScans("queued", 8);
      expect(await count("failed")).toBe(0);

      for (const { id } of stuck) await use.cancelScan(SYSTEM, { id });
      await untilWaiting(0);
      await until(async () => expect(await db().lease.count()).toBe(0));
      expect([await count("cancelled"), await count("succeeded")]).toEqual([12, 1]);
    },
  );

  test("an interrupted worker puts its scans back in the queue, and silence fails one in plain words", async () => {
    await enqueueScans(await addStacks("stuck", silent.url, 1), { trigger: "manual" });
    await startScanning();
    await untilWaiting(1);
    worker!.interrupt();
    await Promise.all([worker!.stop(), untilWaiting(0)]);
    expect(await db().scan.findFirst()).toMatchObject({ status: "queued", attempts: 0 });

    stubSettings(HTTP_LIMITS, { silenceMs: 1 });
    await startScanning();
    await untilScans("failed", 1);
    expect((await db().scan.findFirstOrThrow()).error).toBe(
      `Cannot reach 127.0.0.1:${silent.port}: it did not answer in time. Check the address and the network.`,
    );
  });
});
