import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import type { Json } from "../base/json";

export interface JsonRequest {
  method: string;
  /** Decoded, without the query. */
  path: string;
  query: URLSearchParams;
  authorization?: string;
  userAgent?: string;
  /** A form's fields too. */
  body: { [key: string]: Json };
}

export interface JsonReply {
  status?: number;
  statusText?: string;
  headers?: Record<string, string>;
  body?: unknown;
  /** A page for people, in place of `body`. */
  text?: string;
}

export interface JsonServer {
  url: string;
  requests: JsonRequest[];
  /** Answers in the server's stead whenever it returns a reply. */
  intercept?(request: JsonRequest): JsonReply | undefined;
  stop(): Promise<void>;
}

/** The loopback half of a stand-in for a vendor's API. */
export async function serveJson(
  answer: (request: JsonRequest) => JsonReply | Promise<JsonReply>,
  tls?: { key: string; cert: string },
): Promise<JsonServer> {
  async function listener(incoming: IncomingMessage, outgoing: ServerResponse) {
    let reply: JsonReply;
    try {
      const { pathname, searchParams: query } = new URL(
        `http://localhost${incoming.url!.replace(/^https?:\/\/[^/]*/, "")}`,
      );
      const sent = await text(incoming);
      const body = incoming.headers["content-type"]?.startsWith("application/x-www-form-urlencoded")
        ? Object.fromEntries(new URLSearchParams(sent))
        : ((JSON.parse(sent || "{}") ?? {}) as JsonRequest["body"]);
      const request = {
        method: incoming.method!,
        path: decodeURIComponent(pathname),
        query,
        authorization: incoming.headers.authorization,
        userAgent: incoming.headers["user-agent"],
        body,
      };
      handle.requests.push(request);
      reply = handle.intercept?.(request) ?? (await answer(request));
    } catch (error) {
      reply = { status: 400, body: { message: String(error) } };
    }
    const type = reply.text ? "text/plain; charset=utf-8" : "application/json";
    outgoing.writeHead(reply.status ?? 200, reply.statusText, { "content-type": type, ...reply.headers });
    outgoing.end(reply.text ?? JSON.stringify(reply.body));
  }
  const server = (tls ? createTlsServer(tls, listener) : createServer(listener)).listen(0, "127.0.0.1");
  // Named as a tool's proxy, it refuses every request for the internet in a way that is not retried.
  server.on("connect", (_, socket: Duplex) => socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n"));
  await once(server, "listening");
  const handle: JsonServer = {
    url: `${tls ? "https" : "http"}://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [],
    async stop() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
  return handle;
}
