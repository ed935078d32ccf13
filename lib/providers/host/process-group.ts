import type { Environment } from "../../base/environment";
import { UserError } from "../../base/user-error";
import type { InstalledProvider } from "../types";
import type { Connection } from "./connection";
import { secretsInEnvironment } from "./errors";
import { PluginProcess } from "./plugin-process";

export function closedError(): UserError {
  return new UserError("The provider was stopped before it could answer.", "unavailable");
}

/** Provider processes that end together. */
export class ProcessGroup {
  private readonly closing = new AbortController();
  readonly closed = this.closing.signal;
  private readonly processes = new Set<PluginProcess>();

  async start(provider: InstalledProvider, env: Environment): Promise<Connection> {
    this.closed.throwIfAborted();
    const process = new PluginProcess(provider, env);
    this.processes.add(process);
    void process.ended.then(() => this.processes.delete(process));
    // gRPC loads while the provider starts.
    const [{ Connection }, { protocol, socket }] = await Promise.all([import("./connection"), process.address]);
    const connection = new Connection(process, protocol, socket);
    connection.secrets.push(...secretsInEnvironment(env));
    return connection;
  }

  memoryMb(): number {
    return [...this.processes].reduce((sum, process) => sum + (process.isRunning ? process.memoryMb() : 0), 0);
  }

  async close(): Promise<void> {
    this.closing.abort(closedError());
    await Promise.all([...this.processes].map((process) => process.stop()));
  }
}
