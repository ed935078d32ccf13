import { fileURLToPath } from "node:url";

/** Starts Next for `suture serve`, and gives its request handler. */
export async function load(httpServer, dev) {
  process.env.NEXT_TELEMETRY_DISABLED = "1";
  process.env.NODE_ENV = dev ? "development" : "production";
  const { default: next } = await import("next");
  const { address, port } = httpServer.address();
  const app = next({
    dev,
    dir: fileURLToPath(new URL("..", import.meta.url)),
    httpServer,
    hostname: address,
    port,
    quiet: !dev,
  });
  await app.prepare();
  return app.getRequestHandler();
}
