import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../../lib/base/package-root";

/** The built app's server actions: id by exported name. */
export function serverActionIds(root = packageRoot()): Record<string, string> {
  const { node } = JSON.parse(readFileSync(join(root, ".next/server/server-reference-manifest.json"), "utf8"));
  return Object.fromEntries(Object.entries<any>(node).map(([id, { exportedName }]) => [exportedName, id]));
}

/** Calls a server action as a browser does, with no page in between. */
export async function callServerAction(
  url: string,
  name: string,
  args: unknown[],
  headers: Record<string, string> = {},
  root?: string,
) {
  // Posted to another page, an action is forwarded, and its cookies are lost.
  const response = await fetch(url + (name === "acceptInvitation" ? "/welcome/none" : "/sign-in"), {
    method: "POST",
    body: JSON.stringify(args),
    headers: { "next-action": serverActionIds(root)[name]!, "content-type": "text/plain", origin: url, ...headers },
    redirect: "manual",
  });
  const row = /\w+:(\{"ok":.*)/.exec(await response.text())?.[1];
  return { response, result: row ? JSON.parse(row) : undefined };
}

export function cookieHeader(setCookies: string[]) {
  return setCookies.map((cookie) => cookie.split(";")[0]).join("; ");
}

/** Uses a new installation's one-time link, and gives the admin's cookie. `root` is its package, if another build. */
export async function createFirstAdmin({ url, setupLink }: { url: string; setupLink: string }, root?: string) {
  const token = setupLink.split("/").at(-1);
  const account = { token, name: "Admin", email: "admin@example.com", password: "a long test password" };
  const { response } = await callServerAction(url, "acceptInvitation", [account], {}, root);
  return cookieHeader(response.headers.getSetCookie());
}
