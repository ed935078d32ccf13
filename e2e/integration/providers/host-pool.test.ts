import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage } from "node:http";
import { dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { openProviderPool, type PoolOptions } from "../../../lib/providers/host/pool";
import type { HostedProvider, ProviderPool, ProviderSetup } from "../../../lib/providers/types";
import { onLoopback, run, tempFolder } from "../../support";
import { rigProvider } from "../../support/providers";

type Answer = { status?: number; body: object };

let folder: string;
let setup: ProviderSetup;
let answer: (id: string, request: IncomingMessage, body: string) => Answer | Promise<Answer>;
const cleanups: (() => unknown)[] = [];
const never = new Promise<never>(() => {});

/** The real `restapi` provider, which speaks protocol 6, behind a script that notes each start. */
beforeEach(async () => {
  folder = await tempFolder();
  answer = (id) => ({ body: { id, size: 1 } });
  const server = createServer(async (request, response) => {
    const { status = 200, body } = await answer(request.url!.split("/").at(-1)!, request, await text(request));
    response.writeHead(status).end(JSON.stringify(body));
  });
  const { url, stop } = await onLoopback(server);
  cleanups.push(stop);
  const real = rigProvider("restapi");
  const binary = join(folder, "launcher");
  const script = `echo "$$ $PWD" >> ${folder}/starts; export -p > ${folder}/env; exec ${real.binary}`;
  writeFileSync(binary, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  setup = {
    provider: { ...real, binary },
    settings: { uri: url, retries: [{ max_retries: 0 }] },
    credentialsKey: "one",
    credentials: async () => ({ env: {} }),
  };
});
afterEach(async () => {
  vi.useRealTimers();
  for (const cleanup of cleanups.splice(0)) await cleanup();
});

function open(options: Partial<PoolOptions> = {}): ProviderPool {
  const pool = openProviderPool({ cacheDir: join(folder, "cache"), ...options });
  cleanups.push(() => pool.close());
  return pool;
}

const starts = () =>
  [...readFileSync(join(folder, "starts"), "utf8").matchAll(/(\d+) (.*)/g)].map(([, pid, cwd]) => ({
    pid: Number(pid),
    cwd: cwd!,
  }));
const isRunning = async (pid: number) =>
  /^[^Z]/.test((await run("ps", ["-o", "stat=", "-p", String(pid)])).stdout.trim());
const expectRunning = (...wanted: boolean[]) =>
  vi.waitFor(async () => expect(await Promise.all(starts().map(({ pid }) => isRunning(pid)))).toEqual(wanted), 60_000);

const configOf = (id: string) => ({ path: "/things", data: JSON.stringify({ id, size: 1 }) });
async function read(provider: HostedProvider, id: string, signal?: AbortSignal) {
  const stored = { type: "restapi_object", schemaVersion: 0, attributes: { id, ...configOf(id) } };
  return provider.read(await provider.upgrade(stored), signal);
}

it("reads, plans and applies over protocol 6, with nested attributes", async () => {
  let thing: object = { id: "a", size: 2 };
  answer = (_, { method }, body) => {
    if (method === "PUT") thing = JSON.parse(body);
    return { body: thing };
  };
  const provider = await open().acquire({ ...setup, writable: true });
  const live = (await read(provider, "a"))!;
  expect(live.value.api_data).toEqual({ id: "a", size: "2" });

  const searching = { ...configOf("a"), read_search: { search_key: "id", search_value: 5 } };
  expect((await provider.plan(live, searching)).planned.read_search).toMatchObject({
    search_value: "5",
    results_key: null,
  });
  const plan = await provider.plan(live, configOf("a"));
  expect(plan).toMatchObject({ planned: configOf("a"), replacePaths: [], legacyTypeSystem: false });
  await provider.apply(live, plan);
  expect(thing).toEqual({ id: "a", size: 1 });

  provider.release();
  await expectRunning(false);
});

it("shares one process among equal setups, but not a writable one, and ends them all", async () => {
  const pool = open();
  const reordered = { ...setup, settings: Object.fromEntries(Object.entries(setup.settings).reverse()) };
  const [first, second] = await Promise.all([pool.acquire(setup), pool.acquire(reordered)]);
  first.release();
  first.release();
  await expect(read(first, "a")).rejects.toThrow("was stopped");
  expect(await read(second, "a")).toBeDefined();
  second.release();
  await pool.acquire(setup);
  await expectRunning(true);

  for (const other of [{ credentialsKey: "two" }, { writable: true }, { writable: true }])
    await pool.acquire({ ...setup, ...other });
  await expectRunning(true, true, true, true);
  await pool.close();
  await expectRunning(false, false, false, false);
  expect(starts().filter(({ cwd }) => existsSync(dirname(cwd)))).toEqual([]);
});

it("ends an idle process when its time is up, or when memory is short", async () => {
  (await open({ idleMs: 1 }).acquire(setup)).release();
  await expectRunning(false);
  const pool = open({ memoryBudgetMb: 0 });
  await pool.acquire(setup);
  (await pool.acquire({ ...setup, credentialsKey: "two" })).release();
  await expectRunning(false, true, false);
});

it("takes schemas from the disk, and mends a damaged one", async () => {
  const [schema, twin] = await Promise.all(
    [open(), open()].map((pool) => pool.schema(setup.provider, "restapi_object")),
  );
  expect(schema!.attributes.read_search!.nested!.nesting).toBe("single");
  expect(twin).toEqual(schema);
  const before = starts().length;
  expect(await open().schema(setup.provider, "restapi_object")).toEqual(schema);
  expect(await open().schema(setup.provider, "../index")).toBeUndefined();
  expect(starts()).toHaveLength(before);

  for (const file of ["restapi_object.pb", "index.json"]) {
    writeFileSync(join(folder, "cache/schemas-2", setup.provider.hash, file), "");
    expect(await open().schema(setup.provider, "restapi_object")).toEqual(schema);
  }
  expect(readdirSync(join(folder, "cache/schemas-2"))).toEqual([setup.provider.hash]);
  await expectRunning(...starts().map(() => false));
});

it("renews credentials in a new process, and lets the old one finish", async () => {
  vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true });
  let issued = 0;
  setup.credentials = async () => {
    if (++issued === 2) throw new Error("The issuer is down.");
    return { env: {}, settings: { bearer_token: `token-${issued}` }, expiresAt: new Date(Date.now() + 3_600_000) };
  };
  let finish: (() => void) | undefined;
  answer = async (id, { headers }) => {
    if (id === "slow") await new Promise<void>((done) => (finish = done));
    return { body: { id, by: headers.authorization } };
  };
  const provider = await open().acquire(setup);
  const tokenOf = async (id: string) => JSON.parse((await read(provider, id))!.value.api_response as string).by;
  const slow = tokenOf("slow");
  await vi.waitFor(() => expect(finish).toBeDefined(), 60_000);

  vi.setSystemTime(Date.now() + 56 * 60_000);
  expect(await tokenOf("a")).toBe("Bearer token-1");
  vi.setSystemTime(Date.now() + 3 * 60_000);
  expect(await tokenOf("a")).toBe("Bearer token-3");
  finish!();
  expect(await slow).toBe("Bearer token-1");
  await expectRunning(false, true);
});

it("fails only the resource that crashes the process", async () => {
  const provider = await open().acquire(setup);
  const arrived = new Set<string>();
  answer = (id) => {
    const isFirstTry = !arrived.has(id);
    arrived.add(id);
    if (isFirstTry ? arrived.size === 4 : id === "poison") process.kill(starts().at(-1)!.pid, "SIGKILL");
    return isFirstTry || id === "poison" ? never : { body: { id } };
  };
  const results = ["a", "poison", "b", "c"].map((id) => read(provider, id).then((live) => live!.value.id, String));
  expect(await Promise.all(results)).toEqual(["a", expect.stringContaining("restapi 3.0.0 crashed"), "b", "c"]);
  expect(await read(provider, "a")).toBeDefined();
  await expectRunning(...starts().map((_, index, all) => index === all.length - 1));
});

it("never tries an apply twice", async () => {
  const provider = await open().acquire({ ...setup, writable: true });
  const live = (await read(provider, "a"))!;
  const plan = await provider.plan(live, { ...configOf("a"), data: '{"id":"a","size":3}' });
  answer = () => (process.kill(starts().at(-1)!.pid, "SIGKILL"), never);
  await expect(provider.apply(live, plan)).rejects.toThrow("crashed");
  await expectRunning(false);
});

it("gives up a call that hangs or is cancelled, and goes on with the others", async () => {
  const provider = await open({ callTimeoutMs: 3000 }).acquire(setup);
  const controller = new AbortController();
  answer = (id) => {
    if (id === "cancelled") controller.abort(new Error("Stop."));
    return id === "a" ? { body: { id } } : never;
  };
  await expect(read(provider, "cancelled", controller.signal)).rejects.toThrow("Stop.");
  await expect(read(provider, "stuck")).rejects.toThrow("no answer within 3 seconds");
  expect(await read(provider, "a")).toBeDefined();
  await expectRunning(false, true);
});

it("keeps its folder private, its logs off and its credentials out of errors", async () => {
  const env = { VENDOR_SESSION: "planted-in-the-environment", TF_LOG: "trace", TF_LOG_PATH: join(folder, "log") };
  setup.credentials = async () => ({ env, settings: { headers: { "X-Auth": "Bearer hunter2" } } });
  answer = () => ({ status: 403, body: { denied: `hunter2 and ${env.VENDOR_SESSION}` } });
  const error = await read(await open().acquire(setup), "a").catch((error) => error);
  expect(error.message).toContain("denied");
  expect(error.stack).not.toMatch(/hunter2|planted/);

  const { cwd } = starts()[0]!;
  expect(readdirSync(cwd)).toEqual([]);
  expect(statSync(dirname(cwd)).mode & 0o777).toBe(0o700);
  expect(readFileSync(join(folder, "env"), "utf8")).not.toMatch(/TF_LOG=|TF_LOG_PATH|VITEST/);
});

it("says why a provider cannot be started or configured", async () => {
  const pool = open();
  const scripted = (name: string, script: string) => {
    writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return pool.acquire({ ...setup, provider: { ...setup.provider, hash: name, binary: join(folder, name) } });
  };
  await expect(scripted("exits", "echo secret; exit 3")).rejects.toThrow("could not be started (exit code 3)");
  await expect(scripted("old", 'echo "1|4|unix|$TMPDIR/s|grpc"; exec /bin/sleep 60')).rejects.toThrow(
    "neither protocol",
  );
  await expect(
    pool.acquire({ ...setup, provider: { ...setup.provider, binary: join(folder, "none") } }),
  ).rejects.toThrow("ENOENT");
  await expect(pool.acquire({ ...setup, settings: { timeout: "soon" } })).rejects.toThrow(
    "timeout to be of type number",
  );
  await expect(pool.acquire({ ...setup, settings: {} })).rejects.toThrow("could not be configured");
  await expectRunning(false, false);
});

it.each(["is killed", "runs out of work"])("leaves no process or folder when Suture %s", async (how) => {
  const script = `
    const { openProviderPool } = await import(${JSON.stringify(resolve("lib/providers/host/pool.ts"))});
    const setup = { ...${JSON.stringify(setup)}, credentials: async () => ({ env: {} }) };
    (await openProviderPool({ cacheDir: ${JSON.stringify(folder)} }).acquire(setup)).release();
    if (${how === "is killed"}) process.kill(process.pid, "SIGKILL");`;
  const child = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script], { stdio: "inherit" });
  expect(await once(child, "exit")).toEqual(how === "is killed" ? [null, "SIGKILL"] : [0, null]);
  await expectRunning(false);
  await vi.waitFor(() => expect(existsSync(dirname(starts()[0]!.cwd))).toBe(false), 60_000);
});
