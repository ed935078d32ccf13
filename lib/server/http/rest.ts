import { decodeText } from "../../base/text";
import { UserError } from "../../base/user-error";
import type { Download } from "../../report/export";
import { can } from "../access/roles";
import { identify } from "../people/identify";
import { type Endpoint, ENDPOINTS } from "./endpoints";
import { openApiDocument } from "./openapi";
import { answering, downloadResponse, json, parseJson, readBody } from "./responses";

function matchPath(pattern: string, path: string): Record<string, string> | undefined {
  const [wanted, given] = [pattern.split("/"), path.split("/")];
  if (wanted.length !== given.length) return undefined;
  const parameters: Record<string, string> = {};
  for (const [index, part] of wanted.entries()) {
    if (part.startsWith("{")) parameters[part.slice(1, -1)] = given[index]!;
    else if (part !== given[index]) return undefined;
  }
  return parameters;
}

function queryOf({ searchParams }: URL): Record<string, string | string[]> {
  return Object.fromEntries(
    [...searchParams.keys()].map((key) => [
      key,
      searchParams.getAll(key).length > 1 ? searchParams.getAll(key) : searchParams.get(key)!,
    ]),
  );
}

async function bodyOf(request: Request, endpoint: Endpoint): Promise<object> {
  const text = decodeText(await readBody(request, endpoint.maxBytes), "The request's body");
  const body = text.trim() ? parseJson(text, "The request's body") : {};
  if (typeof body !== "object" || body === null || Array.isArray(body))
    throw new UserError("The request's body must be a JSON object.");
  return body;
}

export function handleRest(request: Request): Promise<Response> {
  return answering(async () => {
    const url = new URL(request.url);
    const path = url.pathname.replace(/^\/api\/v1/, "");
    if (path === "/openapi.json" && request.method === "GET") return json(await openApiDocument());

    const actor = await identify(request.headers);
    if (!actor)
      throw new UserError("Send an API token as “Authorization: Bearer TOKEN”, or sign in.", "unauthenticated");
    // A cookie is sent along with another site's forged request; a token is not.
    if (request.method !== "GET" && actor.kind !== "token")
      throw new UserError("Changes through the API need an API token.", "forbidden");

    for (const endpoint of ENDPOINTS) {
      const parameters = endpoint.method === request.method && matchPath(endpoint.path, path);
      if (!parameters) continue;
      // The operation refuses a caller without the permission, so their body is not worth reading.
      const reads = request.method !== "GET" && can(actor, endpoint.operation.permission);
      const input = { ...queryOf(url), ...(reads ? await bodyOf(request, endpoint) : {}), ...parameters };
      const output = await endpoint.operation(actor, input as never);
      if (endpoint.output === "download") return downloadResponse(output as Download);
      return endpoint.output ? json(output, endpoint.status) : new Response(null, { status: 204 });
    }
    throw new UserError("There is no such route. /api/v1/openapi.json lists them.", "not-found");
  });
}
