/** What both client libraries send through, so that proxies, cancelling and errors work as everywhere else. */
import { flatHeaders, jsonIfAny, request } from "../../base/http";
import { type ErrorCode, UserError, userErrorIn } from "../../base/user-error";
import type { ForgeAccess } from "./types";

export class RateLimited extends UserError {
  constructor(
    origin: string,
    readonly until: Date,
  ) {
    super(`${origin} limits how often this token may be used.`, "limit");
  }
}

export class ForgeRefusal extends UserError {
  constructor(
    origin: string,
    readonly status: number,
    /** The reply's body. Never shown: a server may echo a token in it. */
    readonly says: (words: RegExp) => boolean,
  ) {
    const [code, advice] = ADVICE[status] ?? ["unavailable", status < 400 ? MOVED : "Try again later."];
    super(`${origin} answered ${status}. ${advice}`, code);
  }
}

const MOVED = "The project has moved: give the repository its new address.";
const ADVICE: Record<number, [ErrorCode, string]> = {
  401: ["unauthenticated", "The token has expired or was revoked. Give the repository a new one."],
  403: ["forbidden", "Check that the token may write to requests and commit statuses."],
  404: ["not-found", "Check the address, and that the token may see the project."],
  422: ["invalid", "It did not accept what was sent."],
};

const MINUTE_MS = 60_000;

/** GitHub answers a limit with 403 or 429, and GitLab with 429. Without a time, both ask for a minute's wait. */
function endOfLimit(status: number, headers: Record<string, string>, body: string): Date | undefined {
  const isSpent = (headers["x-ratelimit-remaining"] ?? headers["ratelimit-remaining"]) === "0";
  const isLimit = status === 429 || (status === 403 && (isSpent || /rate limit/i.test(body)));
  if (!isLimit) return undefined;
  const reset = Number(headers["x-ratelimit-reset"] ?? headers["ratelimit-reset"]) * 1000 - Date.now();
  const wait = Number(headers["retry-after"]) * 1000 || (isSpent && reset > 0 ? reset : MINUTE_MS);
  return new Date(Date.now() + Math.min(wait, 60 * MINUTE_MS));
}

export async function send(
  { forge: { origin }, attempts }: ForgeAccess,
  url: string,
  { method, headers, body }: { method?: string; headers?: unknown; body?: unknown },
): Promise<{ status: number; headers: Record<string, string>; body: object }> {
  const call = { method, headers: headers as Record<string, string>, body: body as string | undefined };
  const reply = await request(url, { ...call, attempts, timeoutMs: 30_000 });
  const [{ status }, got, text] = [reply, flatHeaders(reply), reply.body.toString()];
  const until = endOfLimit(status, got, text);
  if (until) throw new RateLimited(origin, until);
  if (status >= 300) throw new ForgeRefusal(origin, status, (words) => words.test(text));
  const json = jsonIfAny<object>(reply);
  if (json && typeof json === "object") return { status, headers: got, body: json };
  throw new UserError(`${origin} did not answer as a forge does. Check the address.`, "unavailable");
}

/** Octokit wraps what `send` throws. */
export function unwrapped(error: unknown): never {
  throw userErrorIn(error) ?? error;
}

/** A page that a forge names goes into links, so it must be a web address. */
export function pageAt(url: unknown, origin: string): string {
  if (typeof url === "string" && /^https?:\/\//.test(url)) return url;
  throw new UserError(`${origin} did not say where the request is. Look for it there.`, "unavailable");
}
