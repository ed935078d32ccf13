import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { basename } from "node:path";
import { request } from "../base/http";
import { poll } from "../base/retry";
import * as spawn from "../base/spawn";

export type Environment = Record<string, string>;

export interface Finished {
  code: number;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  cwd?: string;
  /** The child's whole environment; ours when absent. */
  env?: Environment;
  input?: string;
  signal?: AbortSignal;
}

const MAX_OUTPUT_BYTES = 512 * 1024 * 1024;

/** `spawn.run` for programs that print text. */
export async function run(program: string, args: string[], options: RunOptions = {}): Promise<Finished> {
  const { code, stdout, stderr } = await spawn.run(program, args, { ...options, maxBytes: MAX_OUTPUT_BYTES });
  return { code: code ?? 1, stdout: stdout.toString(), stderr };
}

/** Resolves to stdout, and rejects with the output when the program fails. */
export async function runOrThrow(program: string, args: string[], options: RunOptions = {}): Promise<string> {
  const { code, stdout, stderr } = await run(program, args, options);
  if (code !== 0) throw new Error(`${basename(program)} ${args.join(" ")} exited with ${code}:\n${stderr || stdout}`);
  return stdout;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export interface Service {
  pid: number;
  stop(): Promise<void>;
}

export interface ServiceOptions extends Pick<spawn.StartOptions, "cwd" | "uid" | "gid"> {
  env?: Environment;
  /** Polled until it is true; a rejection means not yet. */
  isReady(): Promise<boolean>;
  stopSignal?: NodeJS.Signals;
}

const START_TIMEOUT_MS = 120_000;
const STOP_TIMEOUT_MS = 60_000;
const KEPT_OUTPUT = 4000;

/** Starts a server that ends with this process at the latest. */
export async function startService(program: string, args: string[], options: ServiceOptions): Promise<Service> {
  const { isReady, stopSignal = "SIGKILL", ...rest } = options;
  const { child, ended, stop } = await spawn.start(program, args, { ...rest, stopSignal, graceMs: STOP_TIMEOUT_MS });
  let output = "";
  let hasEnded = false;
  const keep = (text: unknown): void => void (output = (output + String(text)).slice(-KEPT_OUTPUT));
  child.stdout.on("data", keep);
  child.stderr.on("data", keep);
  void ended.catch(keep).then(() => (hasEnded = true));

  const check = async () => ((await isReady().catch(() => false)) ? true : hasEnded ? false : undefined);
  if (await poll(check, { withinMs: START_TIMEOUT_MS, longestWaitMs: 130 })) return { pid: child.pid!, stop };
  await stop();
  throw new Error(`${basename(program)} did not start:\n${output}`);
}

export async function answers(url: string): Promise<boolean> {
  return (await request(url, { attempts: 1 })).status < 300;
}
