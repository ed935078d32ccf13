import type * as facade from "./facade";

/**
 * `suture serve` loads the server once and hands it to the web app here. The app imports only its types, so Next
 * bundles no SDK or database client, and a process has one copy of every pool and cache.
 */
const holder = globalThis as { sutureServer?: typeof facade };

/** Set on each request by our own HTTP server, which overwrites whatever a client sent. */
export const CLIENT_HEADER = "x-suture-client";
export const PATH_HEADER = "x-suture-path";

export function provideServer(server: typeof facade): void {
  holder.sutureServer = server;
}

export function server(): typeof facade {
  if (!holder.sutureServer) throw new Error("Start the app with `suture serve` or `npm start`, not with `next`.");
  return holder.sutureServer;
}
