import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { packageRoot } from "../base/package-root";
import { UserError } from "../base/user-error";
import { type Config, readConfig } from "./config";
import * as facade from "./facade";
import { provideServer } from "./handle";
import { secure } from "./http/security-headers";
import { log } from "./log";
import { closeRuntime, openRuntime } from "./runtime";

export interface ServeOptions {
  port: number;
  host: string;
  dataDir?: string;
  worker: boolean;
  dev?: boolean;
}

export interface Serving {
  url: string;
  stop(): Promise<void>;
}

const RESTART_WORKER_MS = 2000;
const CLOSE_CONNECTIONS_MS = 10_000;

async function listen(server: Server, { port, host }: ServeOptions): Promise<string> {
  await once(server.listen(port, host), "listening").catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === "EADDRINUSE" ? "something else is listening there" : error.code;
    throw new UserError(`Cannot listen on ${host}:${port}: ${cause}. Choose another with --port or --host.`);
  });
  const shown = ["0.0.0.0", "::"].includes(host) ? "localhost" : host.includes(":") ? `[${host}]` : host;
  return `http://${shown}:${(server.address() as AddressInfo).port}`;
}

/** Scans run in a process of their own, so that a large one never holds a page up. */
function superviseWorker(config: Config): () => Promise<void> {
  let child: ChildProcess;
  let stopping = false;
  const start = (): void => {
    if (stopping) return;
    const env = { ...process.env, SUTURE_URL: config.url, SUTURE_DATA_DIR: config.dataDir };
    child = fork(join(packageRoot(), "bin", "suture.js"), ["worker"], { env });
    child.once("exit", (code, signal) => {
      if (stopping || code === 0) return;
      log.error({ code, signal }, "the worker stopped; starting another");
      setTimeout(start, RESTART_WORKER_MS);
    });
  };
  start();
  process.on("SIGINT", () => child.kill("SIGINT"));
  return async () => {
    stopping = true;
    if (child.exitCode !== null || child.signalCode !== null) return;
    child.disconnect();
    await once(child, "exit");
  };
}

/** `loadApp` gives the web app's request handler; it is passed in because nothing in `lib` imports Next. */
export async function serve(
  options: ServeOptions,
  loadApp: (server: Server) => Promise<RequestListener>,
): Promise<Serving> {
  if (!options.dev && !existsSync(join(packageRoot(), ".next", "BUILD_ID"))) {
    throw new UserError("The dashboard has not been built. Run `npm run build`, or start with `npm start`.");
  }
  const server = createServer();
  const url = await listen(server, options);
  const config = readConfig({ dataDir: options.dataDir, url });
  provideServer(facade);
  const loading = openRuntime(config).then(() => loadApp(server));
  server.on("request", (request, response) => {
    secure(request, response, config, options.dev ?? false);
    loading.then((app) => app(request, response)).catch(() => response.destroy());
  });
  await loading.catch((error: unknown) => {
    server.close();
    throw error;
  });
  const stopWorker = options.worker ? superviseWorker(config) : undefined;

  return {
    url: config.url,
    async stop() {
      setTimeout(() => server.closeAllConnections(), CLOSE_CONNECTIONS_MS).unref();
      await Promise.all([once(server.close(), "close"), stopWorker?.()]);
      await closeRuntime();
    },
  };
}
