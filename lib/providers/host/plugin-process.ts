import { type ChildProcess, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import type { Environment } from "../../base/environment";
import { UserError } from "../../base/user-error";
import { providerLogsOff } from "../../terraform/provider-logs";
import type { InstalledProvider } from "../types";
import type { Protocol } from "../wire/messages";

const HANDSHAKE_TIMEOUT_MS = 60_000;
/** A socket's whole path may have only about 100 bytes. */
const MAX_TEMP_PATH = 55;
/** Assumed where the system has no /proc. */
const TYPICAL_MEMORY_MB = 250;

/** Its input ends when we close it or die, however we die. It then ends the provider and whatever that started. */
const WATCHDOG = 'read pid && { read _; kill -s KILL -- "-$pid"; }; rm -rf -- "$0"';

export function providerName({ source, version }: InstalledProvider): string {
  return `The provider ${source.split("/").slice(-2).join("/")} ${version}`;
}

/**
 * A provider's process. It does not keep Node alive, and does not outlive it. `base/spawn` cannot end a child
 * once we have been killed, so it is not used here.
 */
export class PluginProcess {
  /** Where it listens, once it does. */
  readonly address: Promise<{ protocol: Protocol; socket: string }>;
  /** Resolves when the process and its folder are gone. */
  readonly ended: Promise<void>;
  isRunning = true;
  private readonly child: ChildProcess;
  private readonly watchdog: ChildProcess;

  constructor(
    readonly provider: InstalledProvider,
    env: Environment,
  ) {
    if (process.platform === "win32") {
      throw new UserError("Providers cannot be hosted on Windows. Use WSL, or a quick or deep scan.", "unavailable");
    }
    // Only we can enter this folder, and whoever can open the socket in it has the provider's credentials.
    const temp = realpathSync(tmpdir());
    const folder = mkdtempSync(join(Buffer.byteLength(temp) > MAX_TEMP_PATH ? "/tmp" : temp, "suture-plugin-"));
    const cwd = join(folder, "work");
    mkdirSync(cwd);
    this.watchdog = spawn("/bin/sh", ["-c", WATCHDOG, folder], {
      detached: true,
      cwd: "/",
      env: { PATH: process.env.PATH ?? "/usr/bin:/bin" } as Partial<NodeJS.ProcessEnv> as NodeJS.ProcessEnv,
      stdio: ["pipe", "ignore", "ignore"],
    });
    const watchdogEnded = endOf(this.watchdog);
    this.watchdog.stdin?.on("error", () => {});
    try {
      this.child = spawn(resolve(provider.binary), [], {
        detached: true,
        cwd,
        env: pluginEnvironment(provider, env, folder) as NodeJS.ProcessEnv,
        stdio: ["ignore", "pipe", "ignore"],
      });
    } catch (error) {
      this.watchdog.stdin?.end();
      // No cause: Node's message quotes the variable that it refused.
      throw this.startError(`(${(error as NodeJS.ErrnoException).code})`);
    }
    if (this.child.pid) this.watchdog.stdin?.write(`${this.child.pid}\n`);
    const childEnded = endOf(this.child);
    this.ended = Promise.all([childEnded, watchdogEnded]).then(() => {});
    void Promise.race([childEnded, watchdogEnded]).then(() => this.stop());
    this.address = this.handshake(folder, childEnded);
    this.address.catch(() => this.stop());
    for (const handle of [this.child, this.watchdog, this.child.stdout as Socket, this.watchdog.stdin as Socket]) {
      handle?.unref();
    }
  }

  stop(): Promise<void> {
    if (this.isRunning) {
      this.isRunning = false;
      this.child.ref();
      this.watchdog.ref();
      this.child.kill("SIGKILL");
      this.watchdog.stdin?.end();
    }
    return this.ended;
  }

  /** Without the binary's own pages, which its processes share and the system can drop. */
  memoryMb(): number {
    try {
      return Number(/^RssAnon:\s*(\d+)/m.exec(readFileSync(`/proc/${this.child.pid}/status`, "utf8"))![1]) / 1024;
    } catch {
      return TYPICAL_MEMORY_MB;
    }
  }

  private startError(reason: string): UserError {
    return new UserError(`${providerName(this.provider)} could not be started ${reason}.`, "unavailable");
  }

  private handshake(folder: string, childEnded: Promise<string>): PluginProcess["address"] {
    let timer: NodeJS.Timeout;
    const lines = this.child.stdout && createInterface({ input: this.child.stdout });
    return new Promise<Awaited<PluginProcess["address"]>>((accept, reject) => {
      const fail = (reason: string): void => reject(this.startError(reason));
      timer = setTimeout(() => fail(`within ${HANDSHAKE_TIMEOUT_MS / 1000} seconds`), HANDSHAKE_TIMEOUT_MS);
      void childEnded.then((how) =>
        fail(`(${how}). Check that it is built for this system and speaks protocol 5 or 6`),
      );
      lines?.on("line", (line) => {
        const [core, version, network, socket = "", rpc] = line.trim().split("|");
        if (core !== "1" || !network) return;
        const protocol = Number(version);
        if ((protocol !== 5 && protocol !== 6) || rpc !== "grpc")
          fail("because it speaks neither protocol 5 nor 6. Use a newer version");
        else if (network !== "unix" || dirname(socket) !== folder)
          fail("because it listens where others could reach it");
        else accept({ protocol, socket });
      });
    }).finally(() => {
      clearTimeout(timer);
      lines?.close();
      this.child.stdout?.resume();
    });
  }
}

/** Resolves to how it ended. */
function endOf(child: ChildProcess): Promise<string> {
  return new Promise((accept) => {
    child.on("exit", (code, signal) => accept(signal ?? `exit code ${code}`));
    child.on("error", (error: NodeJS.ErrnoException) => accept(error.code ?? "unknown error"));
  });
}

function pluginEnvironment(provider: InstalledProvider, env: Environment, folder: string): Environment {
  // Some of these would write every request, with its secrets, to a file.
  const kept = Object.entries(env).filter(([name]) => !/^(TF_LOG|TF_ACC_LOG|PLUGIN_)/.test(name));
  return {
    // Collecting garbage less often spares a scan's CPU, for a little more memory.
    GOGC: "300",
    GOMEMLIMIT: "1GiB",
    ...Object.fromEntries(kept),
    ...providerLogsOff(provider.source.split("/").at(-1)!),
    TF_PLUGIN_MAGIC_COOKIE: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
    PLUGIN_PROTOCOL_VERSIONS: "5,6",
    PLUGIN_UNIX_SOCKET_DIR: folder,
    // Older providers put their socket here.
    TMPDIR: folder,
  };
}
