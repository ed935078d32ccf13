import { spawn, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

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

/** Resolves whatever the exit code. */
export async function run(program: string, args: string[], options: RunOptions = {}): Promise<Finished> {
  const child = spawn(program, args, { ...options, env: options.env as NodeJS.ProcessEnv | undefined });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text: string) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text: string) => (output.stderr += text));
  child.stdin.on("error", () => {}).end(options.input);
  const [code] = (await once(child, "close")) as [number | null];
  return { code: code ?? 1, ...output };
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

export interface ServiceOptions extends Pick<SpawnOptions, "cwd" | "uid" | "gid"> {
  env?: Environment;
  /** Polled until it is true; a rejection means not yet. */
  isReady(): Promise<boolean>;
  stopSignal?: NodeJS.Signals;
}

const START_TIMEOUT_MS = 120_000;
const KEPT_OUTPUT = 4000;

/** Starts a server that ends with this process at the latest. */
export async function startService(program: string, args: string[], options: ServiceOptions): Promise<Service> {
  const { isReady, stopSignal = "SIGKILL", env, ...rest } = options;
  const child = spawn(program, args, { ...rest, env: env as NodeJS.ProcessEnv, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  let hasEnded = false;
  const keep = (text: unknown): void => void (output = (output + String(text)).slice(-KEPT_OUTPUT));
  const kill = (): void => void child.kill(stopSignal);
  child.stdout.on("data", keep);
  child.stderr.on("data", keep);
  process.setMaxListeners(process.getMaxListeners() + 1).once("exit", kill);
  const ended = new Promise((resolve) => child.on("exit", resolve).on("error", (error) => resolve(keep(error)))).then(
    () => {
      hasEnded = true;
      process.off("exit", kill).setMaxListeners(process.getMaxListeners() - 1);
    },
  );
  const stop = (): Promise<void> => (kill(), ended);

  const deadline = Date.now() + START_TIMEOUT_MS;
  while (!(await isReady().catch(() => false))) {
    if (hasEnded || Date.now() > deadline) {
      await stop();
      throw new Error(`${basename(program)} did not start:\n${output}`);
    }
    await sleep(100);
  }
  return { pid: child.pid!, stop };
}

export async function answers(url: string): Promise<boolean> {
  const response = await fetch(url);
  await response.arrayBuffer();
  return response.ok;
}
