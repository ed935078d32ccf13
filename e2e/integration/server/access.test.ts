import { readdirSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Actor, ROLES, type Role } from "../../../lib/server/access/roles";
import { ENDPOINTS } from "../../../lib/server/http/endpoints";
import { startSession } from "../../../lib/server/people/sessions";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { OPERATIONS, OTHER_ROUTES, type Production, REST, SERVER_ACTIONS, SIGNED_IN_PAGES } from "./access-table";
import { callServerAction, cookieHeader, serverActionIds } from "./http";
import { addUser, onSqlite } from "./installation";
import { startSuture } from "./processes";
import { addStack, drifted, scanFinding } from "./reports";

test("the table has a row for every operation, endpoint, page, route and server action", () => {
  const routes = readdirSync("app", { recursive: true, encoding: "utf8" })
    .filter((file) => /(^|\/)(page\.tsx|route\.ts)$/.test(file))
    .map(
      (file) =>
        `/${file
          .split("/")
          .slice(0, -1)
          .filter((part) => !part.startsWith("("))
          .join("/")}`,
    );
  expect(Object.keys(OPERATIONS).sort()).toEqual(Object.keys(use).sort());
  expect(Object.keys(REST).sort()).toEqual(ENDPOINTS.map(({ method, path }) => `${method} ${path}`).sort());
  expect([...SIGNED_IN_PAGES, ...Object.keys(OTHER_ROUTES)].sort()).toEqual(routes.sort());
  expect(SERVER_ACTIONS).toEqual(Object.keys(serverActionIds()).sort());
});

const CALLERS = ["signed out", ...ROLES] as const;
type Caller = (typeof CALLERS)[number];

const expected = (caller: Caller, least: Role) =>
  caller === "signed out" ? "unauthenticated" : ROLES.indexOf(caller) < ROLES.indexOf(least) ? "forbidden" : "let in";
const outcome = (code: string | undefined) =>
  ["unauthenticated", "forbidden", "internal"].includes(code!) ? code : "let in";

onSqlite(
  "access",
  (installation) => {
    let server: Awaited<ReturnType<typeof startSuture>>;
    let url: string;
    let production: Production;
    let admin: Actor;
    const cookies: Record<string, string> = { "signed out": "" };
    const tokens: Record<string, string> = { "signed out": "" };

    beforeAll(async () => {
      admin = await addUser("admin");
      const scoped = {
        "by label": [{ role: "approver" as const, labels: ["env=dev"], accounts: [] }],
        "by account": [{ role: "approver" as const, labels: [], accounts: ["222222222222"] }],
      };
      for (const [name, grants] of [...ROLES.map((role) => [role, role] as const), ...Object.entries(scoped)]) {
        const user = await addUser(grants);
        cookies[name] = cookieHeader(await startSession(user.id));
        tokens[name] = (await use.createApiToken(admin, { name, grants: user.grants })).token;
      }
      const stack = await addStack("production", "env=prod");
      const scan = await scanFinding(stack, [drifted("aws_instance.production", "instance_type")]);
      const finding = (await use.findings(admin, {})).items[0]!.id;
      const rule = await use.addIgnoreRule(admin, {
        stackId: stack,
        address: "production",
        field: "*",
        reason: "Known",
      });
      const share = await use.createShare(admin, { subject: { kind: "scan", id: scan } });
      const surgery = await use.planSurgery(admin, {
        stackId: stack,
        kind: "excise",
        targets: [{ target: "aws_instance.production" }],
      });
      await db().surgery.update({ where: { id: surgery.id }, data: { status: "requested" } });
      production = { stack, scan, finding, rule: rule.id, share: share.id, surgery: surgery.id };
      await scanFinding(await addStack("development", "env=dev"), [
        { ...drifted("aws_instance.development", "ami"), account: "222222222222" },
      ]);

      server = await startSuture(["serve", "--port", "0", "--no-worker"], installation.env, /running at (\S+)\n/);
      url = server.match[1]!;
    });
    afterAll(() => server.stop());

    async function call(name: string, caller: string, input: object) {
      const headers = { cookie: cookies[caller]! };
      if ((use as any)[name].kind === "action") {
        const { result } = await callServerAction(url, "runAction", [name, input], headers);
        return { code: result.error?.code, text: JSON.stringify(result) };
      }
      const response = await fetch(
        `${url}/api/query/${name}?${new URLSearchParams({ input: JSON.stringify(input) })}`,
        { headers },
      );
      const text = await response.text();
      return { code: response.ok ? undefined : JSON.parse(text).error.code, text };
    }

    test.each(CALLERS)("every operation, as %s", async (caller) => {
      for (const [name, row] of Object.entries(OPERATIONS)) {
        expect.soft(outcome((await call(name, caller, {})).code), name).toBe(expected(caller, [row].flat()[0] as Role));
      }
    });

    test.each(CALLERS)("every API endpoint, as %s", async (caller) => {
      for (const [route, least] of Object.entries(REST)) {
        const [method, path] = route.replace(/\{\w+\}/g, "none").split(" ");
        const response = await fetch(`${url}/api/v1${path}`, {
          method,
          headers: { authorization: `Bearer ${tokens[caller]}` },
        });
        const text = await response.text();
        expect
          .soft(outcome(response.ok ? undefined : JSON.parse(text).error.code), route)
          .toBe(expected(caller, least));
      }
    });

    test.each(CALLERS)("every page and route, as %s", async (caller) => {
      const request = (path: string, method = "GET") =>
        fetch(url + path.replace(/\[[.\w]+\]/g, "none"), {
          method,
          headers: { cookie: cookies[caller]! },
          redirect: "manual",
        });
      for (const path of SIGNED_IN_PAGES) {
        const response = await request(path);
        const page = await response.text();
        if (caller === "signed out") expect.soft(response.headers.get("location"), path).toMatch(/^\/sign-in/);
        else expect.soft(response.status, path).toBe(200);
        if (caller === "signed out") expect.soft(page, path).not.toContain("aws_instance");
        if (caller !== "admin") expect.soft(page, path).not.toContain("@example.com");
      }
      for (const [path, [method, signedOut, signedIn]] of Object.entries(OTHER_ROUTES)) {
        expect.soft((await request(path, method)).status, path).toBe(caller === "signed out" ? signedOut : signedIn);
      }
    });

    test.each(["by label", "by account"])(
      "a development approver, limited %s, neither sees nor touches production",
      async (caller) => {
        for (const [name, row] of Object.entries(OPERATIONS)) {
          expect.soft((await call(name, caller, {})).text, name).not.toMatch(/production|111111111111/);
          if (Array.isArray(row))
            expect.soft((await call(name, caller, row[1](production))).code, name).toMatch(/^(not-found|forbidden)$/);
        }
        expect((await call("findings", caller, {})).text).toContain("aws_instance.development");
        const metrics = await (
          await fetch(`${url}/api/metrics`, { headers: { authorization: `Bearer ${tokens[caller]}` } })
        ).text();
        expect(metrics).toContain('suture_findings_open{stack="development",severity="medium"} 1');
        expect(metrics).not.toContain("production");
      },
    );

    test("another site cannot act with a visitor's cookie", async () => {
      const cookie = cookies.admin!;
      const forged = await callServerAction(url, "runAction", ["saveRetention", { days: 1 }], {
        cookie,
        origin: "https://example.com",
      });
      expect(forged.result).toBeUndefined();
      expect(
        (await fetch(`${url}/api/v1/stacks/${production.stack}/scans`, { method: "POST", headers: { cookie } })).status,
      ).toBe(403);
      expect((await fetch(`${url}/api/query/queueAllScans`, { headers: { cookie } })).status).toBe(404);
      expect((await use.settings(admin, {})).retentionDays).toBe(90);
    });

    test("pages carry a strict policy, with a new nonce each time", async () => {
      const [first, second] = await Promise.all([fetch(`${url}/sign-in`), fetch(`${url}/sign-in`)]);
      const policy = first.headers.get("content-security-policy")!;
      expect(policy).toMatch(/default-src 'none'; script-src 'nonce-[^']+' 'strict-dynamic';/);
      expect(policy).not.toBe(second.headers.get("content-security-policy"));
      expect(await first.text()).toContain(`nonce="${/nonce-([^']+)/.exec(policy)![1]}"`);
    });
  },
  { shared: true },
);
