import { flatHeaders, request } from "./http";

/** Our client in the shape of `fetch`, for libraries that take one. They do their own retries. */
export async function libraryFetch(address: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const asked = new Request(address, init);
  const reply = await request(asked.url, {
    method: asked.method,
    headers: Object.fromEntries(asked.headers),
    body: asked.body ? new Uint8Array(await asked.arrayBuffer()) : undefined,
    signal: init.signal ?? undefined,
    attempts: 1,
    redirects: init.redirect === "manual" ? 0 : undefined,
  });
  const body = reply.body.length > 0 ? new Uint8Array(reply.body) : null;
  return new Response(body, { status: reply.status, headers: flatHeaders(reply) });
}
