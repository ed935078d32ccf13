import { createServer, type IncomingHttpHeaders } from "node:http";
import { text } from "node:stream/consumers";
import { onLoopback } from "../../support";

/** A loopback webhook receiver. Set `status` to make it refuse. */
export async function startReceiver() {
  const received: { path: string; headers: IncomingHttpHeaders; body: string }[] = [];
  const server = createServer(async (request, response) => {
    received.push({ path: request.url!, headers: request.headers, body: await text(request) });
    response.writeHead(receiver.status).end();
  });
  const receiver = { ...(await onLoopback(server)), status: 200, received };
  return receiver;
}
