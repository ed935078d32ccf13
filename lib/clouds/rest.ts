/** JSON over HTTP, for the clouds that need no SDK. */
import { jsonIfAny, request, type Reply } from "../base/http";
import { type Json, isObject, type JsonObject } from "../base/json";
import { UserError } from "../base/user-error";
import type { CloudCall } from "./revert";
import { CloudError, type Transport } from "./transport";

/** The body is empty when the reply was not a JSON object. */
export type RestReply = Reply<JsonObject>;

export interface RestRequest {
  service: string;
  method: string;
  path: string;
  body?: Json;
  /** It changes nothing, whatever its method. */
  isRead?: boolean;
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
  constructor(
    private readonly vendor: Vendor,
    private readonly transport: Transport,
  ) {}

  send(request: RestRequest): Promise<JsonObject> {
    const { key, perSecond } = this.vendor;
    return this.transport.send(
      { key: `${key}:${request.service}`, perSecond, write: request.method !== "GET" && !request.isRead },
      async () => {
        const reply = await this.exchange(request, await this.vendor.authorization());
        if (reply.status >= 300) throw this.vendor.explain(reply, request);
        return reply.body;
      },
    );
  }

  private async exchange({ service, method, path, body }: RestRequest, authorization: string): Promise<RestReply> {
    const { name, ca } = this.vendor;
    const url = new URL(`${this.vendor.baseUrl(service).replace(/\/+$/, "")}/${path}`);
    const payload = body === undefined ? undefined : JSON.stringify(body);
    const headers = {
      authorization,
      accept: "application/json",
      ...(payload && { "content-type": "application/json" }),
    };
    // The transport retries, so that every attempt is counted and rate limited.
    const reply = await request(url, { method, headers, body: payload, tls: { ca }, attempts: 1, redirects: 0 });
    const parsed = jsonIfAny(reply);
    if (isObject(parsed)) return { ...reply, body: parsed };
    if (reply.status < 300 && (method === "GET" || reply.body.length > 0)) {
      throw new CloudError(`${url.host} did not answer as ${name} does. Check the address.`, "unreachable");
    }
    return { ...reply, body: {} };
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
