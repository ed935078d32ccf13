import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Config } from "../config";
import { CLIENT_HEADER, PATH_HEADER } from "../handle";

function contentSecurityPolicy(development: boolean): string {
  return [
    "default-src 'none'",
    `script-src 'nonce-${randomBytes(16).toString("base64")}' 'strict-dynamic'${development ? " 'unsafe-eval'" : ""}`,
    // Monaco lays its lines out with style attributes, and starts its worker from a blob.
    "style-src 'self' 'unsafe-inline'",
    "worker-src 'self' blob:",
    "img-src 'self' data:",
    "font-src 'self' data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
}

function clientAddress(request: IncomingMessage, trustedProxies: number): string {
  const forwarded = String(request.headers["x-forwarded-for"] ?? "")
    .split(",")
    .map((hop) => hop.trim());
  return (trustedProxies > 0 && forwarded.at(-trustedProxies)) || request.socket.remoteAddress || "unknown";
}

export function secure(request: IncomingMessage, response: ServerResponse, config: Config, development: boolean): void {
  const policy = contentSecurityPolicy(development);
  // Next takes the nonce for its own scripts from the request.
  request.headers["content-security-policy"] = policy;
  request.headers[CLIENT_HEADER] = clientAddress(request, config.trustedProxies);
  request.headers[PATH_HEADER] = request.url;

  response.setHeader("content-security-policy", policy);
  response.setHeader("x-content-type-options", "nosniff");
  response.setHeader("x-robots-tag", "noindex, nofollow");
  response.setHeader("cross-origin-opener-policy", "same-origin");
  // A share link's address is its key. Elsewhere `no-referrer` would blank the Origin that server actions check.
  response.setHeader("referrer-policy", request.url?.startsWith("/share/") ? "no-referrer" : "same-origin");
  if (config.url.startsWith("https:")) response.setHeader("strict-transport-security", "max-age=31536000");
}
