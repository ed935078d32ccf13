import { stripBom } from "../../base/text";
import { UserError } from "../../base/user-error";
import type { Download } from "../../report/export";
import { describeFailure, type Failure } from "../failure";

const MAX_BODY_BYTES = 2 * 1024 * 1024;

const STATUSES: Record<Failure["code"], number> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  "not-found": 404,
  conflict: 409,
  limit: 413,
  internal: 500,
  unavailable: 503,
};

export function json(value: unknown, status = 200): Response {
  return Response.json(value ?? null, { status, headers: { "cache-control": "no-store" } });
}

export function failureResponse(error: Failure): Response {
  return json({ error }, STATUSES[error.code]);
}

export function downloadResponse({ fileName, contentType, body }: Download): Response {
  const disposition = `attachment; filename="${fileName.replace(/[^\w.-]/g, "_")}"`;
  return new Response(body, {
    headers: { "content-type": contentType, "content-disposition": disposition, "cache-control": "no-store" },
  });
}

export async function answering(work: () => Promise<Response>): Promise<Response> {
  try {
    return await work();
  } catch (error) {
    return failureResponse(describeFailure(error));
  }
}

/** Stops reading as soon as the limit is passed. */
export async function readBody(request: Request, maxBytes = MAX_BODY_BYTES): Promise<Buffer> {
  const tooLarge = new UserError(
    `The request's body is larger than ${maxBytes / 1024 / 1024} MB. Send less at a time.`,
    "limit",
  );
  if (Number(request.headers.get("content-length")) > maxBytes) throw tooLarge;
  const parts: Uint8Array[] = [];
  let size = 0;
  const reader = request.body?.getReader();
  for (let part = await reader?.read(); part?.value; part = await reader?.read()) {
    size += part.value.length;
    if (size > maxBytes) throw tooLarge;
    parts.push(part.value);
  }
  return Buffer.concat(parts);
}

export function parseJson(text: string, what: string): unknown {
  try {
    return JSON.parse(stripBom(text));
  } catch (cause) {
    // The parser's own message quotes the input, which may hold a secret.
    throw new UserError(`${what} is not valid JSON. Check that it is complete, and saved as UTF-8.`, "invalid", {
      cause,
    });
  }
}
