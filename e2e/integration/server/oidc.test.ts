import { createServer } from "node:http";
import Provider from "oidc-provider";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { everywhere, SYSTEM } from "../../../lib/server/access/roles";
import { handleOidcCallback, handleOidcStart, signInProblem } from "../../../lib/server/http/oidc-routes";
import { identify } from "../../../lib/server/people/identify";
import { startSession } from "../../../lib/server/people/sessions";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { onLoopback } from "../../support";
import { cookieHeader } from "./http";
import { addUser, everythingStored, onSqlite } from "./installation";

const SUTURE = "http://localhost:3000";
const DEV_APPROVER = { role: "approver" as const, labels: ["env=dev"], accounts: [] };
const server = createServer();
let issuer: string;
let claims: object;

beforeAll(async () => {
  issuer = (await onLoopback(server)).url;
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: "suture",
        client_secret: "client-secret",
        redirect_uris: [`${SUTURE}/api/oidc/callback`],
        token_endpoint_auth_method: "client_secret_post",
      },
    ],
    claims: { email: ["email", "email_verified"], profile: ["name", "groups"] },
    cookies: { keys: ["test"] },
    ttl: { Interaction: 60, Session: 60, Grant: 60, AccessToken: 60, IdToken: 60 },
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...claims }) }),
  });
  server.on("request", provider.callback());
});
afterAll(() => void server.close().closeAllConnections());

/** Goes through the provider's own sign-in and consent pages, as a browser would. */
async function signOn(as: object, { next = "/findings", sameBrowser = true } = {}) {
  claims = { name: "Engineer", email: "engineer@example.com", ...as };
  const start = await handleOidcStart(new Request(`${SUTURE}/api/oidc/start?next=${encodeURIComponent(next)}`));
  const jar = new Map<string, string>();
  let url = start.headers.get("location")!;
  let body: URLSearchParams | undefined;
  while (url.startsWith(issuer)) {
    const response = await fetch(url, {
      method: body ? "POST" : "GET",
      body,
      redirect: "manual",
      headers: { cookie: cookieHeader([...jar.values()]) },
    });
    for (const cookie of response.headers.getSetCookie()) jar.set(cookie.split("=")[0]!, cookie);
    const prompt = /name="prompt" value="(\w+)"/.exec(await response.text())?.[1];
    body = prompt ? new URLSearchParams({ prompt, login: "subject-1", password: "any" }) : undefined;
    if (!prompt) url = new URL(response.headers.get("location")!, issuer).href;
  }
  const attempt = sameBrowser ? start : await handleOidcStart(new Request(`${SUTURE}/api/oidc/start`));
  const end = await handleOidcCallback(
    new Request(url, { headers: { cookie: cookieHeader(attempt.headers.getSetCookie()) } }),
  );
  const session = new Headers({ cookie: cookieHeader(end.headers.getSetCookie()) });
  const location = end.headers.get("location")!;
  return {
    session,
    location,
    actor: await identify(session),
    problem: signInProblem(new URL(location, SUTURE).searchParams.get("problem") ?? undefined),
  };
}

onSqlite("single sign-on", () => {
  beforeEach(() =>
    use.saveOidc(SYSTEM, {
      issuer,
      clientId: "suture",
      clientSecret: "client-secret",
      mappings: [
        { group: "staff", grant: { role: "viewer" } },
        { group: "dev-leads", grant: DEV_APPROVER },
      ],
    }),
  );

  test("roles follow the groups at each sign-in, and someone in none is turned away", async () => {
    const first = await signOn({ groups: ["staff", "dev-leads"] });
    expect(first).toMatchObject({
      location: "/findings",
      actor: { name: "Engineer", grants: [...everywhere("viewer"), DEV_APPROVER] },
    });
    expect(await signOn({ groups: "staff" }, { next: "//example.com" })).toMatchObject({
      location: "/",
      actor: { id: first.actor!.id, grants: everywhere("viewer") },
    });

    expect(await signOn({ groups: [] })).toMatchObject({
      actor: undefined,
      problem: expect.stringContaining("None of your groups"),
    });
    expect(await identify(first.session)).toBeUndefined();
    expect(await everythingStored()).not.toContain("client-secret");
  });

  test("turning it off ends its sessions and no others, and is refused while no admin has a password", async () => {
    const { session } = await signOn({ groups: ["staff"] });
    const { id } = await addUser("admin");
    await expect(use.removeOidc(SYSTEM, {})).rejects.toThrow("No admin has a password");
    expect(await identify(session)).toBeDefined();

    await db().login.create({ data: { userId: id, providerId: "credential", accountId: id } });
    const byPassword = new Headers({ cookie: cookieHeader(await startSession(id)) });
    await use.removeOidc(SYSTEM, {});
    expect([await identify(session), (await identify(byPassword))?.id]).toEqual([undefined, id]);
  });

  test("an admin whom the groups demote loses the links that they made", async () => {
    const { actor } = await signOn({ groups: ["staff"] });
    await use.inviteUser(
      { ...actor!, grants: everywhere("admin") },
      { email: "b@example.com", grants: everywhere("admin") },
    );
    await signOn({ groups: ["staff"] });
    expect((await use.people(SYSTEM, {})).invitations).toEqual([]);
  });

  test("an answer meant for another browser is refused", async () => {
    expect(await signOn({ groups: ["staff"] }, { sameBrowser: false })).toMatchObject({
      actor: undefined,
      problem: expect.stringContaining("was refused"),
    });
  });

  test("an existing account is joined only by a verified address", async () => {
    const { id } = await db().user.create({
      data: {
        name: "Admin",
        email: "engineer@example.com",
        grants: everywhere("admin"),
        logins: { create: { providerId: "credential", accountId: "x" } },
      },
    });
    expect((await signOn({ groups: ["staff"] })).problem).toContain("has not verified");
    expect((await signOn({ groups: ["staff"], email_verified: true })).actor).toMatchObject({
      id,
      grants: everywhere("admin"),
    });
  });
});
