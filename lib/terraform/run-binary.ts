import { open, readFile } from "node:fs/promises";
import { run, start } from "../base/spawn";
import { UserError } from "../base/user-error";
import { maskText } from "../secrets/mask";

export type Binary = "terraform" | "tofu" | "terragrunt";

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
export async function runBinary(
  binary: Binary,
  args: string[],
  { cwd, env, secrets = [], signal }: RunOptions,
): Promise<Buffer> {
  const label = `${binary} ${args.find((arg) => /^[a-z]+$/.test(arg) && arg !== "run")}`;
  const stopping = { stopSignal: "SIGINT", graceMs: GRACE_MS } as const;
  const { code, stdout, stderr } = await run(binary, args, {
    cwd,
    env,
    signal,
    label,
    maxBytes: MAX_OUTPUT_BYTES,
    ...stopping,
  });
  if (code === 0) return stdout;
  throw new UserError(`${label} failed. ${explainFailure(maskText(stderr.slice(-KEPT_ERROR_TEXT), secrets))}`.trim());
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
    const { ended } = await start(binary, args, { cwd, env, stdout: "ignore", stderr: log.fd, outlives: true });
    if ((await ended) === 0) return;
  } finally {
    await log.close();
  }
  const errors = (await readFile(logFile, "utf8")).slice(-KEPT_ERROR_TEXT);
  throw new UserError(`${binary} apply failed. ${explainFailure(maskText(errors, secrets))}`.trim());
}

/** The first errors' words, without the quoted source lines and the values of their expressions. */
function explainFailure(stderr: string): string {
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
