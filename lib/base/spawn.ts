/** The one way to start a program. Each runs in a process group of its own, so that its children end with it. */
import { addAbortListener } from "node:events";
import type { Options, ResultPromise } from "execa";
import { onExit } from "signal-exit";
import { currentSignal } from "./cancel";
import { UserError } from "./user-error";

export interface StartOptions extends Pick<Options, "cwd" | "uid" | "gid" | "input"> {
  /** A pipe by default. A number is an open file. */
  stdout?: "ignore" | number;
  stderr?: "ignore" | number;
  /** The child's whole environment; ours when absent. */
  env?: Record<string, string | undefined>;
  /** Sent to the program alone, which then has `graceMs` to end its own children. By default the group gets SIGTERM. */
  stopSignal?: NodeJS.Signals;
  graceMs?: number;
  /** The program runs on when this process ends. */
  outlives?: boolean;
  /** With it, stdout and stderr are collected; without it, the caller reads them. */
  maxBytes?: number;
}

export interface Started {
  child: ResultPromise<{ encoding: "buffer"; reject: false }>;
  /** Resolves to the exit code, or to null after a signal. Rejects if the program could not start. */
  ended: Promise<number | null>;
  /** Resolves once the program and its group have ended. */
  stop(): Promise<void>;
}

/** For a program that runs until it is stopped, or until this process ends. It takes no notice of `withSignal`. */
export async function start(program: string, args: string[], options: StartOptions = {}): Promise<Started> {
  const { execa } = await import("execa");
  const { stopSignal, graceMs = 2000, outlives, maxBytes, env = process.env, ...rest } = options;
  const detached = process.platform !== "win32";
  const child = execa(program, args, {
    ...(rest.input === undefined && { stdin: "ignore" }),
    ...rest,
    env: env as NodeJS.ProcessEnv,
    extendEnv: false,
    detached,
    cleanup: false,
    reject: false,
    encoding: "buffer",
    stripFinalNewline: false,
    buffer: maxBytes !== undefined,
    maxBuffer: maxBytes,
  } as Options) as unknown as Started["child"];

  const send = (signal: NodeJS.Signals, toGroup: boolean): void => {
    try {
      if (child.pid) process.kill(toGroup && detached ? -child.pid : child.pid, signal);
    } catch {
      // It has ended already.
    }
  };
  const ask = (): void => send(stopSignal ?? "SIGTERM", !stopSignal);
  const killGroup = (): void => send("SIGKILL", true);
  // A group of its own does not hear the terminal's Ctrl-C.
  const forget = outlives ? undefined : onExit(ask);
  let grace: NodeJS.Timeout | undefined;
  let hasEnded = false;
  child.once("exit", () => (grace || stopSignal) && killGroup());

  const ended = child.then((result) => {
    hasEnded = true;
    forget?.();
    clearTimeout(grace);
    if (child.pid) return result.exitCode ?? null;
    // Not execa's own error, whose message quotes the arguments.
    const { code, cause } = result as { code?: string; cause?: unknown };
    const why = code === "ENOENT" ? "is not on PATH. Install it." : `could not be started (${code}).`;
    throw new UserError(`${program} ${why}`, "unavailable", { cause });
  });
  const settled = ended.then(
    () => {},
    () => {},
  );
  const stop = (): Promise<void> => {
    if (!hasEnded && !grace) {
      grace = setTimeout(killGroup, graceMs);
      ask();
    }
    return settled;
  };
  return { child, ended, stop };
}

export interface RunOptions extends StartOptions {
  /** Names the run in errors, such as "git fetch". */
  label?: string;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Follows "… did not finish in time." */
  timeoutAdvice?: string;
}

export interface Finished {
  /** Null when a signal ended it. */
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

/** Resolves whatever the exit code. Rejects with a `UserError` past a limit, or with the signal's reason. */
export async function run(program: string, args: string[], options: RunOptions = {}): Promise<Finished> {
  const { label = program, signal: own, timeoutMs, timeoutAdvice = "", maxBytes = 64 * 1024 * 1024, ...rest } = options;
  const signal = currentSignal(own);
  signal?.throwIfAborted();
  const { child, ended, stop } = await start(program, args, { ...rest, maxBytes });
  let isLate = false;
  const timer = timeoutMs ? setTimeout(() => ((isLate = true), void stop()), timeoutMs) : undefined;
  const listener = signal && addAbortListener(signal, () => void stop());
  const code = await ended.finally(() => {
    clearTimeout(timer);
    listener?.[Symbol.dispose]();
  });
  signal?.throwIfAborted();
  const { stdout, stderr, isMaxBuffer } = await child;
  if (isLate) throw new UserError(`${label} did not finish in time. ${timeoutAdvice}`.trim(), "unavailable");
  if (isMaxBuffer) throw new UserError(`${label} printed more than ${maxBytes / 1024 / 1024} MB.`, "limit");
  return { code, stdout: bufferOf(stdout), stderr: bufferOf(stderr).toString() };
}

function bufferOf(bytes: Uint8Array = new Uint8Array()): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
