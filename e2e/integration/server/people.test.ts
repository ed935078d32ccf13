import { afterEach, expect, test, vi } from "vitest";
import { everywhere, SYSTEM } from "../../../lib/server/access/roles";
import { handleRest } from "../../../lib/server/http/rest";
import { identify } from "../../../lib/server/people/identify";
import { acceptInvitation, createSetupLink } from "../../../lib/server/people/invitations";
import { endSession } from "../../../lib/server/people/sessions";
import { signIn } from "../../../lib/server/people/sign-in";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { suture } from "../../support";
import { cookieHeader } from "./http";
import { addUser, everythingStored, onEachDatabase } from "./installation";

const [email, password] = ["admin@example.com", "a long test password"];
const tokenOf = (link?: string) => link!.trim().split("/").at(-1)!;
const headersOf = (cookies: string[]) => new Headers({ cookie: cookieHeader(cookies) });
const bearer = (token: string) => identify(new Headers({ authorization: `Bearer ${token}` }));
const firstAdmin = async () =>
  headersOf(await acceptInvitation({ token: tokenOf(await createSetupLink()), name: "Admin", email, password }));

afterEach(() => vi.useRealTimers());

onEachDatabase("people", (installation) => {
  test("the setup link makes one admin, once", async () => {
    const [token, spare] = [tokenOf(await createSetupLink()), tokenOf(await createSetupLink())];
    await expect(acceptInvitation({ token, name: "Admin", email, password: "short" })).rejects.toThrow("at least 12");
    const tries = await Promise.allSettled(
      ["a", "b"].map((name) => acceptInvitation({ token, name, email: `${name}@example.com`, password })),
    );
    expect(tries.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    await expect(acceptInvitation({ token: spare, name: "Late", email, password })).rejects.toThrow("already used");
    expect(await createSetupLink()).toBeUndefined();
    expect(await everythingStored()).not.toContain(password);
  });

  test("signing in and out, and too many tries", async () => {
    await firstAdmin();
    vi.useFakeTimers({ toFake: ["Date"] });
    const cookies = await signIn({ email: " Admin@Example.com ", password }, "client");
    expect(cookies.join()).toMatch(/HttpOnly; SameSite=Lax/);
    expect(await identify(headersOf(cookies))).toMatchObject({ name: "Admin", grants: everywhere("admin") });
    await endSession(headersOf(cookies));
    expect(await identify(headersOf(cookies))).toBeUndefined();

    await Promise.all(
      Array.from({ length: 10 }, (_, client) =>
        expect(signIn({ email, password: "wrong" }, `${client}`)).rejects.toThrow("do not match"),
      ),
    );
    await expect(signIn({ email, password }, "another")).rejects.toThrow("Too many sign-in attempts");
    vi.setSystemTime(Date.now() + 300_000);
    await expect(signIn({ email, password }, "client")).resolves.toHaveLength(1);
  });

  test("a role change or removal takes effect at once, tokens included, and the last admin stays", async () => {
    const admin = (await identify(await firstAdmin()))!;
    await expect(use.changeRoles(admin, { id: admin.id, grants: everywhere("viewer") })).rejects.toThrow("only admin");
    await expect(
      use.inviteUser(admin, { email: "b@example.com", grants: [{ role: "admin", labels: ["env=dev"] }] }),
    ).rejects.toThrow("cannot be limited");

    const { url } = await use.inviteUser(admin, { email: "b@example.com", grants: everywhere("admin") });
    const session = headersOf(
      await acceptInvitation({ token: tokenOf(url), name: "Second", email: "other@example.com", password }),
    );
    const second = (await identify(session))!;
    expect((await use.people(admin, {})).users.map((user) => user.email)).toEqual([email, "b@example.com"]);
    const { token } = await use.createApiToken(second, { name: "ci", grants: everywhere("approver") });
    expect(await bearer(token)).toMatchObject({ kind: "token", personId: second.id });
    expect(await everythingStored()).not.toContain(token);

    await use.changeRoles(admin, { id: second.id, grants: everywhere("viewer") });
    expect([(await identify(session))!.grants, await bearer(token)]).toEqual([everywhere("viewer"), undefined]);
    await use.removeUser(admin, { id: second.id });
    expect(await identify(session)).toBeUndefined();
  });

  test.each(["removed", "demoted"])("links end when their maker is %s, and are listed until then", async (fate) => {
    const admin = (await identify(await firstAdmin()))!;
    const maker = await addUser("admin", "Maker");
    const links = [
      await use.createResetLink(maker, { email }),
      await use.inviteUser(maker, { email: "friend@example.com", grants: everywhere("admin") }),
    ];
    await use.inviteUser(admin, { email: "kept@example.com", grants: everywhere("viewer") });
    await use.createApiToken(maker, { name: "ci", grants: everywhere("viewer") });
    const before = await use.people(admin, {});
    expect(before.users[1]).toMatchObject({ name: "Maker", tokensMade: ["ci"], linksMade: 2 });
    expect(before.invitations).toContainEqual(expect.objectContaining({ kind: "reset", email, createdBy: "Maker" }));

    await (fate === "removed"
      ? use.removeUser(admin, maker)
      : use.changeRoles(admin, { id: maker.id, grants: everywhere("approver") }));
    for (const { url } of links)
      await expect(acceptInvitation({ token: tokenOf(url), name: "Holder", password })).rejects.toThrow(
        "Ask for a new one",
      );
    expect((await use.people(admin, {})).invitations).toMatchObject([{ email: "kept@example.com" }]);
  });

  test("a role cannot be limited to an account that would match no stack", async () => {
    const config = { cloud: "aws", regions: ["us-east-1"], read: { method: "ambient" } };
    await db().account.create({ data: { name: "production", cloud: "aws", cloudId: "111111111111", config } });
    const invite = (account: string) =>
      use.inviteUser(SYSTEM, { email, grants: [{ role: "viewer", accounts: [account] }] });
    await expect(invite("production")).rejects.toThrow("Choose it by its id, 111111111111");
    await expect(invite("222222222222")).rejects.toThrow("would cover nothing");
    expect(await use.accountChoices(SYSTEM, {})).toEqual([{ cloudId: "111111111111", name: "production" }]);
    await expect(invite("111111111111")).resolves.toHaveProperty("url");
  });

  test("the command line makes a token before any user exists, and the first admin can still be made", async () => {
    const { stdout } = await suture(["token", "create", "--role", "admin", "--name", "setup"], {
      env: installation.env,
    });
    expect(stdout).toMatch(/^sut_\S+\n$/);
    await firstAdmin();
    const headers = { authorization: `Bearer ${stdout.trim()}` };
    expect(await (await handleRest(new Request("http://localhost/api/v1/people", { headers }))).json()).toMatchObject({
      total: 1,
      items: [{ name: "Admin", email, grants: everywhere("admin") }],
    });
  });

  test("a token expires, and can be revoked", async () => {
    const make = (expiresInDays?: number) =>
      use.createApiToken(SYSTEM, { name: "ci", grants: everywhere("viewer"), expiresInDays });
    const [brief, lasting] = [await make(1), await make()];
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 86_500_000 });
    expect([await bearer(brief.token), (await bearer(lasting.token))?.kind]).toEqual([undefined, "token"]);
    await use.revokeApiToken(SYSTEM, { id: lasting.id });
    expect(await bearer(lasting.token)).toBeUndefined();
  });

  test("the command line resets a password, which ends other sessions", async () => {
    const session = await firstAdmin();
    const { stdout } = await suture(["reset-password", email], { env: installation.env });
    await acceptInvitation({ token: tokenOf(stdout), password: "a different password" });
    expect(await identify(session)).toBeUndefined();
    await expect(signIn({ email, password }, "client")).rejects.toThrow("do not match");
    await expect(signIn({ email, password: "a different password" }, "client")).resolves.toHaveLength(1);
  });
});
