import { jsonIfAny, request } from "../base/http";
import { UserError } from "../base/user-error";
import type { Evidence, Report } from "../report/types";

export interface PushTarget {
  url: URL;
  token: string;
}

const TIMEOUT_MS = 120_000;

/** Checked before the scan, so that a slip costs no waiting. The token is never a flag, which `ps` would show. */
export function pushTarget(flag: string | true): PushTarget {
  const address = flag === true ? process.env.SUTURE_URL : flag;
  if (!address || !/^https?:\/\/[^@]*$/.test(address) || !URL.canParse(address)) {
    throw new UserError("--push needs the server's address, such as --push https://suture.example.com, or SUTURE_URL.");
  }
  const token = process.env.SUTURE_TOKEN?.trim();
  if (!token || !/^[\x21-\x7e]+$/.test(token)) {
    throw new UserError("--push needs an API token in SUTURE_TOKEN. An admin makes one in the dashboard's settings.");
  }
  return { url: new URL("api/v1/reports", address.replace(/\/*$/, "/")), token };
}

export async function pushReport({ url, token }: PushTarget, report: Report, evidence: Evidence): Promise<void> {
  const response = await request(url, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify({ report, evidence }),
    timeoutMs: TIMEOUT_MS,
    silenceMs: TIMEOUT_MS,
    attempts: 1,
  });
  const reply = jsonIfAny<{ error?: { message?: string } }>(response);
  if (response.status < 300 && reply) return;
  const why = reply?.error?.message ?? `It answered ${response.status}. Check that this is a Suture server's address.`;
  throw new UserError(`${url.origin} did not take the report. ${why}`);
}
