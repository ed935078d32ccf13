import type { RequestListener, Server } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { packageRoot } from "../base/package-root";
import { createSetupLink } from "../server/people/invitations";
import { serve, type ServeOptions } from "../server/serve";
import { untilAskedToStop } from "./stop-signal";

async function loadApp(server: Server, dev: boolean): Promise<RequestListener> {
  const entry = pathToFileURL(join(packageRoot(), "bin", "web-app.js")).href;
  const app = (await import(entry)) as { load(server: Server, dev: boolean): Promise<RequestListener> };
  return app.load(server, dev);
}

export async function runServe(options: ServeOptions & { sandbox?: boolean }): Promise<void> {
  const stopping = untilAskedToStop();
  // Until it serves there is nothing to drain, and exiting ends the emulator too.
  const sandbox = options.sandbox
    ? await Promise.race([
        import("./run-sandbox").then(({ prepareSandbox }) => prepareSandbox()),
        stopping.then(() => undefined),
      ])
    : undefined;
  if (options.sandbox && !sandbox) process.exit(1);
  try {
    const serving = await serve({ ...options, dataDir: sandbox?.dataDir ?? options.dataDir }, (server) =>
      loadApp(server, options.dev ?? false),
    );
    try {
      await Promise.race([sandbox?.populate(), stopping]);
      console.log(`\nSuture is running at ${serving.url}`);
      const link = await createSetupLink();
      if (link) console.log(`Make the first admin with this one-time link:\n\n  ${link}\n`);
      await stopping;
    } finally {
      await serving.stop();
    }
  } finally {
    await sandbox?.stop();
  }
  process.exit();
}
