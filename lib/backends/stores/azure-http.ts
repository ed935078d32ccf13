/** Sends the requests of Azure's SDKs through our own client, which knows the proxy and the current signal. */
import { toHttpHeadersLike } from "@azure/core-http-compat";
import { createHttpHeaders, RestError, type HttpClient, type PipelineRequest } from "@azure/core-rest-pipeline";
import type { IHttpClient } from "@azure/storage-blob";
import { flatHeaders, HTTP_LIMITS, openStream, readBounded } from "../../base/http";
import { Unreachable } from "../../base/unreachable";

type Asked = Pick<PipelineRequest, "url" | "method" | "body" | "streamResponseStatusCodes">;

async function send({ url, method, body, streamResponseStatusCodes }: Asked, headers: Record<string, string>) {
  const address = new URL(url);
  const reply = await openStream(address, {
    method,
    // Our client does not unpack replies.
    headers: { ...headers, "accept-encoding": "identity" },
    body: (body ?? undefined) as string | Uint8Array | undefined,
  }).catch((error: unknown) => {
    if (!(error instanceof Unreachable && error.transient)) throw error;
    // The SDK tries again after this code.
    throw Object.assign(new RestError(error.message, { code: RestError.REQUEST_SEND_ERROR }), { cause: error });
  });
  const head = { status: reply.status, headers: createHttpHeaders(flatHeaders(reply)) };
  if (streamResponseStatusCodes?.has(reply.status)) return { ...head, readableStreamBody: reply.body };
  const text = await readBounded(reply.body, `The reply from ${address.host}`, HTTP_LIMITS.maxBytes);
  return { ...head, bodyAsText: text.toString() };
}

export const identityHttpClient: HttpClient = {
  sendRequest: async (request) => ({ ...(await send(request, request.headers.toJSON())), request }),
};

export const storageHttpClient: IHttpClient = {
  async sendRequest(request) {
    const reply = await send(request, request.headers.toJson());
    return { ...reply, headers: toHttpHeadersLike(reply.headers), request };
  },
};
