import { request as httpRequest, type IncomingHttpHeaders } from "node:http";
import { request as httpsRequest, type RequestOptions } from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError, isUserError } from "../base/user-error";
import { readBounded } from "./read-bounded";

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface Call {
  method?: string;
  headers?: Record<string, string>;
  body?: Buffer | string;
  tls?: Pick<RequestOptions, "ca" | "cert" | "key" | "rejectUnauthorized">;
}

const IDLE_TIMEOUT_MS = 60_000;
const ATTEMPTS = 4;

/** Retries only what cannot have had an effect: a GET, or a throttled call. Credentials never follow a redirect away. */
export async function request(url: string, call: Call = {}, redirects = 3): Promise<Reply> {
  const isRead = (call.method ?? "GET") === "GET";
  for (let attempt = 1; ; attempt++) {
    const reply = await send(new URL(url), call);
    if (isRead && redirects > 0 && reply.status >= 301 && reply.status <= 308 && reply.headers.location) {
      const next = new URL(reply.headers.location, url);
      return request(next.href, next.origin === new URL(url).origin ? call : {}, redirects - 1);
    }
    if (attempt === ATTEMPTS || !(reply.status === 429 || (isRead && reply.status >= 500))) return reply;
    const advisedMs = Number(reply.headers["retry-after"]) * 1000;
    await sleep(Math.min(advisedMs || 100 * 2 ** attempt * (0.5 + Math.random()), 10_000));
  }
}

function send(url: URL, { method = "GET", headers, body, tls }: Call): Promise<Reply> {
  const length = body === undefined ? {} : { "content-length": String(Buffer.byteLength(body)) };
  const options = {
    method,
    headers: { "user-agent": "suture", ...length, ...headers },
    timeout: IDLE_TIMEOUT_MS,
    ...tls,
  };
  return new Promise<Reply>((resolve, reject) => {
    const outgoing = (url.protocol === "https:" ? httpsRequest : httpRequest)(url, options, (incoming) => {
      const { statusCode: status = 0, headers } = incoming;
      readBounded(incoming, `The reply from ${url.host}`, Number(headers["content-length"] ?? 0)).then(
        (bytes) => resolve({ status, headers, body: bytes }),
        reject,
      );
    });
    outgoing.on("timeout", () => outgoing.destroy(Object.assign(new Error("timed out"), { code: "ETIMEDOUT" })));
    outgoing.on("error", reject).end(body);
  }).catch((error: NodeJS.ErrnoException) => {
    if (isUserError(error)) throw error;
    const message = `Cannot reach ${url.host} (${error.code ?? "no reply"}). Check the address and the network.`;
    throw new UserError(message, "unavailable");
  });
}

/** The reply's body is left out: a server may echo a state or a token in it. */
export function refusal({ status }: Reply, action: string): UserError {
  if (status === 401)
    return new UserError(`Cannot ${action}: the credentials were rejected (401). Renew them.`, "forbidden");
  if (status === 403) return new UserError(`Cannot ${action}: access was denied (403). Grant it.`, "forbidden");
  if (status === 404) return new UserError(`Cannot ${action}: it was not found (404). Check the name.`, "not-found");
  return new UserError(`Cannot ${action}: the server answered ${status}.`, "unavailable");
}

export function jsonOf<T>(reply: Reply, action: string): T {
  if (reply.status >= 300) throw refusal(reply, action);
  try {
    return JSON.parse(reply.body.toString()) as T;
  } catch {
    throw new UserError(`Cannot ${action}: the reply is not JSON. Check the address.`, "unavailable");
  }
}
