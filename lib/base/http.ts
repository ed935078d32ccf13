/** The one HTTP client. It obeys the proxy variables and the signal of `withSignal`. */
import type { IncomingHttpHeaders } from "node:http";
import { unescape } from "node:querystring";
import type { Readable } from "node:stream";
import { currentSignal, unlessAborted, withDeadline } from "./cancel";
import type { Tls } from "./proxy";
import { retry } from "./retry";
import { stripBom } from "./text";
import { Unreachable, unreachable } from "./unreachable";
import { isUserError, UserError } from "./user-error";

export interface Exchange {
  method?: string;
  headers?: Record<string, string>;
  body?: Uint8Array | string | Readable;
  tls?: Tls;
  signal?: AbortSignal;
  /** How long the server may send nothing. */
  silenceMs?: number;
}

export interface Call extends Exchange {
  body?: Uint8Array | string;
  /** For the whole call, with its retries. */
  timeoutMs?: number;
  maxBytes?: number;
  /** Only what cannot have had an effect is repeated: a GET that got a 5xx, or any call that got a 429. */
  attempts?: number;
  /** Only a GET is followed. Its headers and TLS settings never go to another origin. */
  redirects?: number;
}

export interface Reply<Body = Buffer> {
  status: number;
  statusText: string;
  headers: IncomingHttpHeaders;
  body: Body;
}

export const HTTP_LIMITS = { silenceMs: 60_000, maxBytes: 64 * 1024 * 1024 };

// Loaded at the first request, since undici is large.
let proxy: Promise<typeof import("./proxy")> | undefined;

/** Resolves whatever the status. Rejects with a `UserError` that names only the host, or with the signal's reason. */
export function request(address: string | URL, call: Call = {}): Promise<Reply> {
  const url = new URL(address);
  const whole = () => follow(url, call, call.redirects ?? 3);
  return call.timeoutMs
    ? withDeadline(call.timeoutMs, () => unreachable(url.host, { code: "ETIMEDOUT" }), whole)
    : whole();
}

async function follow(url: URL, call: Call, redirects: number): Promise<Reply> {
  const reply = await repeat(url, call);
  const { location } = reply.headers;
  const isMoved = reply.status >= 301 && reply.status <= 308 && location && URL.canParse(location, url.href);
  if (!isMoved || !isRead(call) || redirects === 0) return reply;
  const next = new URL(location, url);
  return follow(next, next.origin === url.origin ? call : { ...call, headers: {}, tls: undefined }, redirects - 1);
}

const isRead = ({ method = "GET" }: Call): boolean => method === "GET";

class Busy extends Error {
  constructor(readonly retryAfterMs: number) {
    super();
  }
}

function repeat(url: URL, call: Call): Promise<Reply> {
  const { attempts = 4, signal } = call;
  const once = async (attempt: number): Promise<Reply> => {
    const reply = await readWhole(url, call);
    if (attempt === attempts || !(reply.status === 429 || (isRead(call) && reply.status >= 500))) return reply;
    throw new Busy(Number(reply.headers["retry-after"]) * 1000);
  };
  return retry(once, {
    signal,
    when: (error) => error instanceof Busy,
    advisedWaitMs: (error) => Math.min((error as Busy).retryAfterMs, 10_000) || undefined,
  });
}

async function readWhole(url: URL, { maxBytes = HTTP_LIMITS.maxBytes, ...call }: Call): Promise<Reply> {
  const reply = await openStream(url, call);
  const announced = call.method === "HEAD" ? 0 : Number(reply.headers["content-length"] ?? 0);
  const body = await readBounded(reply.body, `The reply from ${url.host}`, maxBytes, announced);
  return { ...reply, body };
}

/** One exchange, with no retry and no redirect. The caller reads the body to its end, or destroys it. */
export async function openStream(url: URL, exchange: Exchange & { path?: string } = {}): Promise<Reply<Readable>> {
  const { method = "GET", body, silenceMs = HTTP_LIMITS.silenceMs, path = url.pathname + url.search } = exchange;
  const signal = currentSignal(exchange.signal);
  signal?.throwIfAborted();
  const headers: Record<string, string> = { "user-agent": "suture" };
  if (url.username) {
    const user = [url.username, url.password].map((part) => unescape(part)).join(":");
    headers.authorization = `Basic ${Buffer.from(user).toString("base64")}`;
  }
  for (const [name, value] of Object.entries(exchange.headers ?? {})) headers[name.toLowerCase()] = value;
  const dispatcher = (await (proxy ??= import("./proxy"))).dispatcherFor(exchange.tls);
  try {
    const limits = { signal, headersTimeout: silenceMs, bodyTimeout: silenceMs };
    const sent = dispatcher.request({ origin: url.origin, path, method, headers, body, ...limits });
    // undici notices the signal only once it has a connection.
    const reply = await unlessAborted(sent, signal);
    reply.body.on("error", () => {});
    return { status: reply.statusCode, statusText: reply.statusText, headers: reply.headers, body: reply.body };
  } catch (error) {
    signal?.throwIfAborted();
    throw unreachable(url.host, error);
  }
}

/** Closes the stream as soon as it is, or is `announced` to be, larger than `maxBytes`. */
export async function readBounded(
  stream: AsyncIterable<Uint8Array | string>,
  label: string,
  maxBytes: number,
  announced = 0,
): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      if (Math.max((size += chunk.length), announced) > maxBytes) {
        throw new UserError(`${label} is larger than the limit of ${maxBytes / 1024 / 1024} MB.`, "limit");
      }
      chunks.push(typeof chunk === "string" ? Buffer.from(chunk) : chunk);
    }
  } catch (cause) {
    if (isUserError(cause) || (cause as Error).name === "AbortError") throw cause;
    throw new Unreachable(`${label} did not arrive whole. Check the network.`, true, { cause });
  }
  return Buffer.concat(chunks);
}

export function flatHeaders({ headers }: Pick<Reply, "headers">): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, [value].flat().join(", ")]));
}

/** The reply's body is left out: a server may echo a state or a token in it. */
export function refusal({ status }: Pick<Reply, "status">, action: string): UserError {
  if (status === 401)
    return new UserError(`Cannot ${action}: the credentials were rejected (401). Renew them.`, "forbidden");
  if (status === 403) return new UserError(`Cannot ${action}: access was denied (403). Grant it.`, "forbidden");
  if (status === 404) return new UserError(`Cannot ${action}: it was not found (404). Check the name.`, "not-found");
  return new UserError(`Cannot ${action}: the server answered ${status}.`, "unavailable");
}

/** Undefined when the body is not JSON, whatever the status. */
export function jsonIfAny<T = unknown>({ body }: Reply): T | undefined {
  try {
    return JSON.parse(stripBom(body.toString())) as T;
  } catch {
    return undefined;
  }
}

/** `action` completes "Cannot …". */
export function jsonOf<T>(reply: Reply, action: string): T {
  if (reply.status >= 300) throw refusal(reply, action);
  const value = jsonIfAny<T>(reply);
  if (value !== undefined) return value;
  throw new UserError(`Cannot ${action}: the reply is not JSON. Check the address.`, "unavailable");
}
