import { parseCookies } from "better-auth/cookies";
import { describeFailure } from "../failure";
import { localPath } from "../people/local-path";
import { beginOidc, finishOidc } from "../people/oidc";
import { runtime, seal, unseal } from "../runtime";

const COOKIE = "suture.oidc";

function redirect(location: string, cookies: string[] = []): Response {
  return new Response(null, {
    status: 303,
    headers: [["location", location], ...cookies.map((cookie): [string, string] => ["set-cookie", cookie])],
  });
}

function attemptCookie(value: string, seconds: number): string {
  const secure = runtime().config.url.startsWith("https:") ? "; Secure" : "";
  return `${COOKIE}=${Buffer.from(value).toString("base64url")}; Path=/api/oidc; Max-Age=${seconds}; HttpOnly; SameSite=Lax${secure}`;
}

/** Sealed, so that nobody can craft a link that puts words of their own on the sign-in page. */
function backToSignIn(error: unknown): Response {
  return redirect(
    `/sign-in?${new URLSearchParams({ problem: seal({ signInProblem: describeFailure(error).message }) })}`,
  );
}

export function signInProblem(sealed: string | undefined): string | undefined {
  try {
    return unseal<{ signInProblem?: string }>(sealed)?.signInProblem;
  } catch {
    return undefined;
  }
}

export function handleOidcStart(request: Request): Promise<Response> {
  return beginOidc(localPath(new URL(request.url).searchParams.get("next"))).then(
    ({ url, attempt }) => redirect(url, [attemptCookie(attempt, 600)]),
    backToSignIn,
  );
}

export function handleOidcCallback(request: Request): Promise<Response> {
  const attempt = Buffer.from(
    parseCookies(request.headers.get("cookie") ?? "").get(COOKIE) ?? "",
    "base64url",
  ).toString();
  return finishOidc(new URL(request.url).search, attempt).then(
    ({ cookies, next }) => redirect(next, [...cookies, attemptCookie("", 0)]),
    backToSignIn,
  );
}
