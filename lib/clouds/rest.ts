/** JSON over HTTP, for the clouds that need no SDK. */
import { once } from "node:events";
import { Agent as HttpAgent, request as httpRequest, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import { Agent as HttpsAgent, request as httpsRequest } from "node:https";
import { type Json, isObject, type JsonObject } from "../base/json";
import { UserError, messageOf } from "../base/user-error";
import type { CloudCall } from "./revert";
import { CloudError, type Transport } from "./transport";

const LARGEST_REPLY = 64 * 1024 * 1024;
const SILENCE_MS = 60_000;

export interface RestReply {
  status: number;
  statusText: string;
  headers: IncomingHttpHeaders;
  /** Empty when the reply was not a JSON object. */
  body: JsonObject;
}

export interface RestRequest {
  service: string;
  method: string;
  path: string;
  body?: Json;
}

export interface Vendor {
  name: string;
  /** Shared by the sessions that share a rate limit. */
  key: string;
  perSecond: number;
  ca?: string;
  baseUrl(service: string): string;
  authorization(): Promise<string>;
  /** For any reply that is not a success. An error with the code `absent` says that the resource does not exist. */
  explain(reply: RestReply, request: RestRequest): CloudError;
}

export class RestClient {
  private readonly agents;

  constructor(
    private readonly vendor: Vendor,
    private readonly transport: Transport,
  ) {
    this.agents = {
      http: new HttpAgent({ keepAlive: true }),
      https: new HttpsAgent({ keepAlive: true, ca: vendor.ca }),
    };
  }

  send(request: RestRequest): Promise<JsonObject> {
    const { key, perSecond } = this.vendor;
    return this.transport.send(
      { key: `${key}:${request.service}`, perSecond, write: request.method !== "GET" },
      async () => {
        const reply = await this.exchange(request, await this.vendor.authorization());
        if (reply.status >= 300) throw this.vendor.explain(reply, request);
        return reply.body;
      },
    );
  }

  close(): void {
    this.agents.http.destroy();
    this.agents.https.destroy();
  }

  private async exchange({ service, method, path, body }: RestRequest, authorization: string): Promise<RestReply> {
    const { name } = this.vendor;
    const url = new URL(`${this.vendor.baseUrl(service).replace(/\/+$/, "")}/${path}`);
    const secure = url.protocol === "https:";
    const payload = body === undefined ? undefined : JSON.stringify(body);
    const headers = {
      authorization,
      accept: "application/json",
      ...(payload && { "content-type": "application/json" }),
    };
    const options = {
      method,
      headers,
      agent: this.agents[secure ? "https" : "http"],
      signal: this.transport.signal,
      timeout: SILENCE_MS,
    };
    let response: IncomingMessage;
    const chunks: Buffer[] = [];
    try {
      const sent = (secure ? httpsRequest : httpRequest)(url, options);
      sent.on("timeout", () => sent.destroy(new Error("timed out"))).on("error", () => {});
      [response] = (await once(sent.end(payload), "response")) as [IncomingMessage];
      let size = 0;
      for await (const chunk of response as AsyncIterable<Buffer>) {
        if ((size += chunk.length) > LARGEST_REPLY) throw new Error("its reply is larger than 64 MB");
        chunks.push(chunk);
      }
    } catch (error) {
      const untrusted = /certificate/i.test(messageOf(error));
      const advice = untrusted
        ? "Give the account its CA certificate, or set NODE_EXTRA_CA_CERTS."
        : "Check the network and the address.";
      throw new CloudError(`Could not reach ${name} at ${url.host} (${messageOf(error)}). ${advice}`, "unreachable", {
        transient: !untrusted,
      });
    }
    const status = response.statusCode ?? 0;
    const parsed = parse(Buffer.concat(chunks).toString());
    if (!parsed && status < 300 && (method === "GET" || chunks.length > 0)) {
      throw new CloudError(`${url.host} did not answer as ${name} does. Check the address.`, "unreachable");
    }
    return { status, statusText: response.statusMessage ?? "", headers: response.headers, body: parsed ?? {} };
  }
}

function parse(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function orAbsent<T>(reply: Promise<T>): Promise<T | undefined> {
  return reply.catch((error: unknown) => {
    if (error instanceof CloudError && error.reply.code === "absent") return undefined;
    throw error;
  });
}

/** Joins values into a path, each as one segment whatever it holds. */
export function path(parts: TemplateStringsArray, ...values: (Json | undefined)[]): string {
  const segment = (value: Json | undefined) => {
    if (/^\.*$/.test(String(value ?? "")))
      throw new UserError("The state does not say which resource this is. Apply the stack again.");
    return encodeURIComponent(String(value));
  };
  return parts.reduce((joined, part, index) => `${joined}${segment(values[index - 1])}${part}`);
}

export function restStep(
  service: string,
  action: string,
  input: JsonObject,
  summary: string,
  tolerate?: string[],
): CloudCall {
  return { service, action, input, summary, tolerate };
}

export function restWait(
  service: string,
  target: string,
  at: string,
  oneOf: Json[],
  summary: string,
  timeoutSeconds = 900,
): CloudCall {
  return { service, action: `GET ${target}`, input: {}, summary, until: { path: at, oneOf, timeoutSeconds } };
}

export function requestOf({ service, action, input }: CloudCall): RestRequest {
  const [method = "", target = ""] = action.split(" ");
  return { service, method, path: target, body: method === "GET" ? undefined : input };
}
