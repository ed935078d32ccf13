import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";

/** Listens on a port that the system picks, so that no other test can take it first. */
export async function onLoopback(server: Server, host = "127.0.0.1") {
  await once(server.listen(0, host), "listening");
  const { port } = server.address() as AddressInfo;
  return { port, url: `http://${host}:${port}`, stop: async () => server.close().closeAllConnections() };
}
