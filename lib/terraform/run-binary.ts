import { spawn } from "node:child_process";
import { once } from "node:events";
import { open, readFile } from "node:fs/promises";
import { UserError } from "../base/user-error";
import { maskText } from "../secrets/mask";

export const BINARIES = ["terraform", "tofu", "terragrunt"] as const;
export type Binary = (typeof BINARIES)[number];

export interface RunOptions {
  cwd: string;
  /** The child's whole environment. */
  env: Record<string, string | undefined>;
  /** Kept out of error messages. */
  secrets?: string[];
  signal?: AbortSignal;
}

export const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const KEPT_ERROR_TEXT = 64 * 1024;
/** After an interrupt, Terraform needs time to finish its calls and release its lock. */
const GRACE_MS = 20_000;

/** Resolves to stdout. Rejects with a `UserError` that quotes no source text, or with the signal's reason. */
export function runBinary(
  binary: Binary,
  args: string[],
  { cwd, env, secrets = [], signal }: RunOptions,
): Promise<Buffer> {
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    // In a group of its own, so that its providers can be ended with it.
    const detached = process.platform !== "win32";
    const child = spawn(binary, args, {
      cwd,
      env: env as NodeJS.ProcessEnv,
      detached,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const output: Buffer[] = [];
    let size = 0;
    let errors = "";
    let timer: NodeJS.Timeout | undefined;

    function killGroup(): void {
      try {
        if (child.pid) process.kill(detached ? -child.pid : child.pid, "SIGKILL");
      } catch {
        // It has ended already.
      }
    }
    function interrupt(): void {
      child.kill("SIGINT");
      timer = setTimeout(killGroup, GRACE_MS);
    }
    signal?.addEventListener("abort", interrupt, { once: true });
    child.stdout.on("data", (chunk: Buffer) =>
      (size += chunk.length) > MAX_OUTPUT_BYTES ? killGroup() : output.push(chunk),
    );
    child.stderr.setEncoding("utf8").on("data", (text: string) => (errors = (errors + text).slice(-KEPT_ERROR_TEXT)));
    child.on("error", (error: NodeJS.ErrnoException) => {
      const absent = new UserError(`${binary} is not on PATH. Install it, or choose another binary.`, "unavailable");
      reject(error.code === "ENOENT" ? absent : error);
    });
    child.on("exit", killGroup);
    child.on("close", (code) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", interrupt);
      const command = `${binary} ${args.find((arg) => /^[a-z]+$/.test(arg) && arg !== "run")}`;
      if (signal?.aborted) reject(signal.reason);
      else if (size > MAX_OUTPUT_BYTES) reject(new UserError(`${command} printed more than 256 MB.`, "limit"));
      else if (code === 0) resolve(Buffer.concat(output));
      else reject(new UserError(`${command} failed. ${explainFailure(maskText(errors, secrets))}`.trim()));
    });
  });
}

/** For a run that must not be cut short. Its errors go to a file, since a pipe would break, and kill it, if we died. */
export async function runToTheEnd(
  binary: Binary,
  args: string[],
  { cwd, env, secrets = [] }: Omit<RunOptions, "signal">,
  logFile: string,
): Promise<void> {
  const log = await open(logFile, "w", 0o600);
  try {
    const child = spawn(binary, args, {
      cwd,
      env: env as NodeJS.ProcessEnv,
      detached: true,
      stdio: ["ignore", "ignore", log.fd],
    });
    const [code] = (await once(child, "exit")) as [number | null];
    if (code === 0) return;
  } finally {
    await log.close();
  }
  const errors = (await readFile(logFile, "utf8")).slice(-KEPT_ERROR_TEXT);
  throw new UserError(`${binary} apply failed. ${explainFailure(maskText(errors, secrets))}`.trim());
}

/** The first errors' words, without the quoted source lines and the values of their expressions. */
export function explainFailure(stderr: string): string {
  const problems = stderr.split(/^(?=(?:Error|Warning): )/m).filter((part) => part.startsWith("Error: "));
  const words = (part: string): string =>
    part
      .split(/\r?\n/)
      .filter((line) => !/^\s*(\d+:(\s|$)|[│├╷╵])/.test(line))
      .map((line) => line.trim().replace(/^(on \S+ line \d+).*/, "($1)"))
      .filter(Boolean)
      .join(" ")
      .slice(0, 600);
  return problems.length > 0 ? problems.slice(0, 3).map(words).join(" ") : words(stderr.slice(-600));
}
