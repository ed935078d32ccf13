import { devNull } from "node:os";
import { text as textOf } from "node:stream/consumers";
import { withSignal } from "../base/cancel";
import { proxySettings } from "../base/proxy-settings";
import { run, start as startProgram } from "../base/spawn";
import { withCredentials } from "./credentials";
import type { Remote } from "./remote";

export interface GitOptions {
  gitDir?: string;
  cwd?: string;
  input?: string | Buffer;
  env?: Record<string, string>;
  /** Supplies the credentials. Without it, the caller's own git and SSH settings apply. */
  remote?: Remote;
  timeoutMs?: number;
}

/** Git exited with an error. `stderr` holds no credential. */
export class GitError extends Error {
  constructor(
    command: string,
    readonly exitCode: number | null,
    readonly stderr: string,
  ) {
    super(`git ${command} failed: ${stderr}`);
  }
}

const TIMEOUT_MS = 10 * 60_000;
const MAX_OUTPUT_BYTES = 512 * 1024 * 1024;

const REMOTE_COMMANDS = ["ls-remote", "fetch", "push"];

const SETTINGS = {
  "core.hooksPath": devNull,
  "core.fsmonitor": "false",
  "core.quotePath": "false",
  "gc.autoDetach": "false",
  "log.diffMerges": "separate",
  "log.showSignature": "false",
  "i18n.logOutputEncoding": "UTF-8",
};

const ENVIRONMENT = {
  LC_ALL: "C",
  GIT_TERMINAL_PROMPT: "0",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_NO_LAZY_FETCH: "1",
  GIT_LITERAL_PATHSPECS: "1",
  // Leaves out ext:: and remote helpers, which run programs.
  GIT_ALLOW_PROTOCOL: "file:https:http:ssh",
};

// Set when Suture runs inside a git hook, where they would point every command at that repository.
const REPOSITORY_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX|TRACE.*|CURL_VERBOSE)$/;

export async function git(args: string[], options: GitOptions = {}): Promise<string> {
  return (await gitBytes(args, options)).toString("utf8");
}

/** For questions that git answers by failing. */
export async function gitIfAble(args: string[], options: GitOptions = {}): Promise<string | undefined> {
  try {
    return (await git(args, options)).trimEnd();
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  }
}

export async function gitBytes(args: string[], options: GitOptions = {}): Promise<Buffer> {
  const work = (env?: Record<string, string>) =>
    withCredentials(options.remote, (access) =>
      start(args, { ...options, env: { ...env, ...access.env, ...options.env } }, access.settings),
    );
  // A local command is short, and its answer may be cached for other scans, so a cancel lets it finish.
  if (!REMOTE_COMMANDS.includes(args[0]!)) return withSignal(undefined, work);
  // Git overlooks HTTP_PROXY in capitals.
  const { httpProxy, noProxy } = proxySettings();
  return work({ http_proxy: httpProxy, no_proxy: noProxy });
}

export function gitEnvironment(extra: Record<string, string> = {}): NodeJS.ProcessEnv {
  const env = { ...process.env };
  for (const name of Object.keys(env)) if (REPOSITORY_VARIABLES.test(name)) delete env[name];
  return { ...env, ...ENVIRONMENT, ...extra };
}

/** The NUL-ended fields of a local command's output, in groups as they arrive. */
export async function* gitFields(args: string[], gitDir: string): AsyncGenerator<string[]> {
  // Git would otherwise write each commit to the pipe by itself.
  const env = gitEnvironment({ GIT_FLUSH: "0" });
  const { child, ended, stop } = await startProgram("git", [...flagsFor(gitDir), ...args], { env });
  const stderr = textOf(child.stderr).catch(() => "");
  try {
    let rest = "";
    for await (const chunk of child.stdout.setEncoding("utf8")) {
      const fields = (rest + chunk).split("\0");
      rest = fields.pop()!;
      yield fields;
    }
    const code = await ended;
    if (code !== 0) throw new GitError(args[0] ?? "", code, (await stderr).slice(-4000).trim());
  } finally {
    await stop();
  }
}

function flagsFor(gitDir: string | undefined, settings: [string, string][] = []): string[] {
  const flags = [...Object.entries(SETTINGS), ...settings].flatMap(([key, value]) => ["-c", `${key}=${value}`]);
  return gitDir ? [...flags, `--git-dir=${gitDir}`] : flags;
}

async function start(args: string[], options: GitOptions, settings: [string, string][]): Promise<Buffer> {
  const flags = flagsFor(options.gitDir, settings);
  const { code, stdout, stderr } = await run("git", [...flags, ...args], {
    cwd: options.cwd,
    env: gitEnvironment(options.env),
    input: options.input,
    label: `git ${args[0]}`,
    timeoutMs: options.timeoutMs ?? TIMEOUT_MS,
    timeoutAdvice: "Check that the repository is reachable.",
    maxBytes: MAX_OUTPUT_BYTES,
  });
  if (code === 0) return stdout;
  throw new GitError(args[0] ?? "", code, scrub(stderr, options.remote).slice(-4000).trim());
}

function scrub(text: string, remote: Remote | undefined): string {
  const token = remote?.secrets?.token;
  return (token ? text.replaceAll(token, "***") : text).replace(/(https?:\/\/)[^\s/@]+@/g, "$1");
}
