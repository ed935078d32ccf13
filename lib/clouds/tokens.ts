/** Short-lived credentials, in any cloud. */
import type { JsonObject } from "../base/json";
import { objectIn } from "./event-records";

export interface Token {
  token: string;
  /** Unknown for one that the user supplied. */
  expiresAt?: Date;
}

/** A provider is restarted five minutes before its credentials end, and must then get new ones. */
const RENEW_BEFORE_MS = 6 * 60_000;

/** Keeps what `make` gave until it nears its end, or half of a short life. A failure is not kept. */
export function renewing<T extends { expiresAt?: Date }>(make: () => Promise<T>): () => Promise<T> {
  let kept: Promise<T> | undefined;
  let renewAt = Infinity;
  return () => {
    if (kept && Date.now() < renewAt) return kept;
    renewAt = Infinity;
    kept = make();
    kept.then(
      ({ expiresAt }) => {
        const left = (expiresAt?.getTime() ?? Infinity) - Date.now();
        renewAt = Date.now() + Math.max(left - RENEW_BEFORE_MS, left / 2);
      },
      () => (kept = undefined),
    );
    return kept;
  };
}

/** Not verified, and empty for a token that is no JWT. */
export function jwtClaims(token = ""): JsonObject {
  return objectIn(Buffer.from(token.split(".")[1] ?? "", "base64url").toString()) ?? {};
}

export function jwtExpiry(token: string): Date | undefined {
  const { exp } = jwtClaims(token);
  return typeof exp === "number" ? new Date(exp * 1000) : undefined;
}
