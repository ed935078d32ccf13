import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

/** A loopback webhook receiver. Set `status` to make it refuse. */
export async function startReceiver() {
  const receiver = {
    url: "",
    status: 200,
    received: [] as { path: string; headers: IncomingHttpHeaders; body: string }[],
    stop: () => void server.close().closeAllConnections(),
  };
  const server = createServer(async (request, response) => {
    receiver.received.push({ path: request.url!, headers: request.headers, body: await text(request) });
    response.writeHead(receiver.status).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  receiver.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return receiver;
}
