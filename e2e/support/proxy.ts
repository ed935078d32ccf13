import { once } from "node:events";
import { Agent, createServer, type IncomingHttpHeaders, type IncomingMessage, request } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { onLoopback } from "./loopback";

export interface Call {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  /** From the AWS signature: `ec2`, `s3`. */
  service?: string;
  /** The AWS operation, where the protocol names it; REST services have only `method` and `path`. */
  action?: string;
}

export interface Reply {
  status: number;
  headers?: IncomingHttpHeaders;
  body?: string | Buffer;
  /** The connection ends halfway through the body. */
  isCut?: boolean;
}

/** Returns a reply, `"drop"` to cut the connection, or nothing to pass the call on. `forward` makes the real call. */
export type Interceptor = (
  call: Call,
  forward: () => Promise<Reply>,
) => Reply | "drop" | undefined | void | Promise<Reply | "drop" | undefined | void>;

function describe(incoming: IncomingMessage, body: Buffer): Call {
  const { headers, method = "GET", url: path = "/" } = incoming;
  const text = body.toString();
  const form = headers["content-type"]?.includes("x-www-form-urlencoded") ? new URLSearchParams(text) : undefined;
  return {
    method,
    path,
    headers,
    body: text,
    service: /\/([^/]+)\/aws4_request/.exec(headers.authorization ?? "")?.[1],
    action:
      String(headers["x-amz-target"] ?? "")
        .split(".")
        .at(-1) ||
      form?.get("Action") ||
      /\/operation\/(\w+)/.exec(path)?.[1],
  };
}

/** Sits before a loopback server, records every call, and can delay or answer them. With none, it must answer. */
export async function startProxy(target: string | undefined, { delayMs = 0 } = {}) {
  const agent = new Agent();
  const server = createServer(async (incoming, outgoing) => {
    try {
      const body = await buffer(incoming);
      const call = describe(incoming, body);
      proxy.calls.push(call);
      const forward = async (): Promise<Reply> => {
        const { hostname, port } = new URL(target!);
        const { expect: _, ...headers } = call.headers;
        const sent = request({ hostname, port, agent, headers, method: call.method, path: call.path }).end(body);
        const [response] = (await once(sent, "response")) as [IncomingMessage];
        const { connection: _hop, ...kept } = response.headers;
        return { status: response.statusCode!, headers: kept, body: await buffer(response) };
      };
      if (proxy.delayMs) await sleep(proxy.delayMs);
      const reply = (await proxy.intercept?.(call, forward)) ?? (await forward());
      if (reply === "drop") return void outgoing.destroy();
      const { "transfer-encoding": _, ...headers } = reply.headers ?? {};
      if (call.method !== "HEAD") headers["content-length"] = String(Buffer.byteLength(reply.body ?? ""));
      outgoing.writeHead(reply.status, headers);
      if (!reply.isCut) return void outgoing.end(reply.body);
      const whole = Buffer.from(reply.body ?? "");
      outgoing.write(whole.subarray(0, whole.length >> 1), () => outgoing.socket?.end());
    } catch {
      outgoing.destroy();
    }
  });
  const { url, stop } = await onLoopback(server);
  const proxy = {
    url,
    /** Lay this over an emulator's `env`. */
    env: { AWS_ENDPOINT_URL: url, HTTP_PROXY: url, HTTPS_PROXY: url },
    calls: [] as Call[],
    delayMs,
    intercept: undefined as Interceptor | undefined,
    async stop() {
      agent.destroy();
      await stop();
    },
  };
  return proxy;
}

/** An AWS error, in the protocol that the call used. */
export function awsError(call: Call, code: string, status = 403, message = code): Reply {
  const isXml = call.headers["content-type"]?.includes("urlencoded") || /^(s3|route53|cloudfront)$/.test(call.service!);
  if (!isXml) {
    const headers = { "content-type": "application/json", "x-amzn-errortype": code };
    return { status, headers, body: JSON.stringify({ __type: code, message }) };
  }
  const error = `<Error><Code>${code}</Code><Message>${message}</Message></Error>`;
  const bodies: Record<string, string> = { s3: error, ec2: `<Response><Errors>${error}</Errors></Response>` };
  const body = bodies[call.service!] ?? `<ErrorResponse>${error}</ErrorResponse>`;
  return { status, headers: { "content-type": "text/xml" }, body };
}

export function isWrite(call: Call) {
  return call.action ? !/^(Describe|Get|List|Lookup|BatchGet)/.test(call.action) : !/^(GET|HEAD)$/.test(call.method);
}
