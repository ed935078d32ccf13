import { createServer, type IncomingHttpHeaders } from "node:http";
import { buffer } from "node:stream/consumers";
import { onLoopback } from "../../../support";

export interface Request {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export type Response = [status: number, body?: Buffer | string | object, headers?: Record<string, string>];

/** A loopback server. The handler is synchronous, so each request is atomic. */
export async function serve(handle: (request: Request) => Response) {
  const server = createServer(async (incoming, outgoing) => {
    const { method = "GET", headers } = incoming;
    const request = { method, headers, url: new URL(incoming.url!, url), body: await buffer(incoming) };
    const [status, body = "", extra] = handle(request);
    const isRaw = typeof body === "string" || Buffer.isBuffer(body);
    outgoing
      .writeHead(status, { "content-type": "application/json", ...extra })
      .end(isRaw ? body : JSON.stringify(body));
  });
  const { url, stop } = await onLoopback(server);
  return { url, stop };
}
