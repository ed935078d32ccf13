/** The AWS account that the benchmark reads: moto's replies, recorded once and kept for later runs. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { packageRoot } from "../../lib/base/package-root";
import { startMoto, startProxy } from "../support";
import type { Call, Reply } from "../support/proxy";
import { asCopy, asOriginal, suffixIn } from "./copies";
import { buildEstate } from "./estate";

const fileOf = (name = "recording") => join(packageRoot(), ".bench", `${name}.json`);
const DELAY_MS = 50;

interface Recording {
  vpcId: string;
  replies: Record<string, Reply & { body: string }>;
}

export type Account = Awaited<ReturnType<typeof serve>>;

export const isRecorded = (name?: string) => existsSync(fileOf(name));

/** Builds the estate on moto, and keeps the reply to every call that `work` makes. */
export async function record(work: (account: Account) => Promise<void>, name?: string): Promise<void> {
  const moto = await startMoto();
  try {
    const recording = { vpcId: await buildEstate(moto), replies: {} };
    const account = await serve(recording, moto.url);
    await work(account).finally(account.stop);
    await mkdir(dirname(fileOf(name)), { recursive: true });
    await writeFile(fileOf(name), JSON.stringify(recording));
  } finally {
    await moto.stop();
  }
}

export async function replay(name?: string): Promise<Account> {
  return serve(JSON.parse(await readFile(fileOf(name), "utf8")));
}

function keyOf({ service, action, method, path, headers, body }: Call): string {
  // A request that was sent to a proxy has the port in its path.
  return [service, action, method, path.replace(/^http:\/\/[^/]+/, ""), headers.range, body].join(" ");
}

/** With an `emulator`, it adds what that answers to the recording. */
export async function serve({ vpcId, replies }: Recording, emulator?: string) {
  const proxy = await startProxy(emulator, { delayMs: emulator ? 0 : DELAY_MS });
  const missing: string[] = [];
  proxy.intercept = async (call, forward) => {
    const key = asOriginal(keyOf(call));
    const suffix = suffixIn(call.path + call.body);
    // The worker asks the audit log in the background, for a span of time that is new in each run.
    if (call.service === "cloudtrail") return { status: 200, body: "{}" };
    if (!replies[key] && emulator && !suffix) {
      const reply = await forward();
      replies[key] = { ...reply, body: String(reply.body) };
    }
    const reply = replies[key];
    if (reply) return suffix ? { ...reply, body: asCopy(reply.body, suffix) } : reply;
    missing.push(key);
    return { status: 400 };
  };
  return {
    vpcId,
    proxy,
    url: proxy.url,
    stop: proxy.stop,
    /** Adds the number of calls that `work` made to its result. */
    async counting<T>(work: () => Promise<T>): Promise<T & { calls: number }> {
      proxy.calls.length = 0;
      const result = await work().finally(() =>
        assert.ok(!missing[0], `The recording lacks this call. Run again with --record.\n${missing[0]}`),
      );
      return { ...result, calls: proxy.calls.filter(({ service }) => service !== "cloudtrail").length };
    },
  };
}
