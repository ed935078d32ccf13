import type { Readable } from "node:stream";
import { buildQueryString, HttpResponse, type HttpRequest } from "@smithy/core/protocols";
import { flatHeaders, openStream } from "../../base/http";
import { Unreachable } from "../../base/unreachable";

/** Sends an SDK client's requests through our own client, which knows the proxy and the current signal. */
export const requestHandler = {
  async handle(request: HttpRequest): Promise<{ response: HttpResponse }> {
    const { protocol, hostname, port, method, query = {} } = request;
    // undici does not wait for "100 Continue". The SDK never signs that header.
    const { Expect: _, ...headers } = request.headers;
    const search = buildQueryString(query);
    try {
      const reply = await openStream(new URL(`${protocol}//${hostname}${port ? `:${port}` : ""}`), {
        // As it was signed: a URL would resolve the dots in an S3 key.
        path: search ? `${request.path}?${search}` : request.path,
        method,
        headers,
        body: request.body as string | Uint8Array | Readable | undefined,
      });
      const { status: statusCode, statusText: reason, body } = reply;
      return { response: new HttpResponse({ statusCode, reason, headers: flatHeaders(reply), body }) };
    } catch (error) {
      throw error instanceof Unreachable && error.transient ? Object.assign(error, { $retryable: {} }) : error;
    }
  },
};
