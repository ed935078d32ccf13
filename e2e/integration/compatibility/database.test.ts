import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import { restore } from "../../../lib/server/backup/restore";
import { readConfig } from "../../../lib/server/config";
import { accountOf, backendOf } from "../../../lib/server/connections/stored";
import { openSqlite } from "../../../lib/server/db/client";
import { identify } from "../../../lib/server/people/identify";
import { signIn } from "../../../lib/server/people/sign-in";
import * as use from "../../../lib/server/registry";
import { closeRuntime, db, openRuntime } from "../../../lib/server/runtime";
import { openShare } from "../../../lib/server/shares/open";
import { vault } from "../../../lib/server/surgeries/stored-plan";
import { tempFolder } from "../../support";
import { newDatabase } from "../../support/databases";
import { onEachDatabase } from "../server/installation";
import { copyToPostgres } from "./released-postgres";

const fixture = (name: string) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));
const { madeAt, key, shareToken, apiToken } = JSON.parse(fixture("database-v1.json").toString());

async function firstReleaseFolder() {
  const folder = await tempFolder();
  writeFileSync(join(folder, "suture.db"), gunzipSync(fixture("database-v1.db.gz")));
  return folder;
}

async function expectWhole() {
  expect(await signIn({ email: "admin@example.com", password: "a long test password" }, "client")).toHaveLength(1);
  expect(await identify(new Headers({ authorization: `Bearer ${apiToken}` }))).toMatchObject({
    grants: [{ role: "viewer" }],
  });
  expect(accountOf(await db().account.findFirstOrThrow()).secrets?.read?.secretAccessKey).toBe("example-key");
  expect(backendOf(await db().backend.findFirstOrThrow()).secrets.passphrase).toBe("example-passphrase");
  expect(await use.channels(SYSTEM, {})).toMatchObject([{ recipients: ["team@example.com"] }]);

  const stack = await use.stack(SYSTEM, (await use.stacks(SYSTEM, {})).items[0]!);
  expect(stack).toMatchObject({
    health: "failed",
    labels: ["env=prod"],
    variableNames: ["size"],
    settings: { protected: true, plainVariables: [] },
    repository: { branch: "main" },
  });
  expect((await use.scanReport(SYSTEM, { id: stack.reportScanId! })).resources).toMatchObject([
    { status: "drift" },
    { status: "in-sync" },
  ]);
  expect((await use.tree(SYSTEM, { q: "web" })).items).toMatchObject([{ counts: { drift: 1 } }]);

  const { items } = await use.findings(SYSTEM, { state: "all" });
  expect(items.map(({ state }) => state).sort()).toEqual(["ignored", "open", "resolved"]);
  const outcomes = (await use.changes(SYSTEM, { label: "env=prod" })).items.map(({ finding }) => finding?.outcome);
  expect(outcomes.sort()).toEqual(["ignored", "open", "resolved"]);
  expect((await use.tree(SYSTEM, { type: "aws_instance", region: "us-east-1" })).items).toMatchObject([
    { counts: { drift: 1 } },
  ]);
  expect((await use.auditLog(SYSTEM, { stack: stack.id, action: "stack.added" })).items).toMatchObject([
    { subjects: [{ stackName: "infra" }] },
  ]);
  vi.setSystemTime(Date.now() + 86_400_000);
  const { trend } = await use.overview(SYSTEM, {}).finally(() => vi.setSystemTime(new Date(madeAt)));
  expect(trend.slice(-3).map(({ open }) => open)).toEqual([0, 1, 1]);

  const { events, inspection } = await use.finding(SYSTEM, items[0]!);
  expect([events.at(-1)!.text, inspection.files[0]!.file]).toEqual(["Resized during the incident", "main.tf"]);
  expect(await openShare(shareToken, undefined, { count: false })).toMatchObject({
    digest: { title: "Scan 2 of infra" },
  });

  const { id } = await db().surgery.findFirstOrThrow();
  expect(await use.surgery(SYSTEM, { id })).toMatchObject({ status: "requested", title: "Excise terraform_data.old" });
  expect((await vault.get(id, "example"))?.toString()).toBe("a stored backup");
}

// Its link and its request expire.
beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"], now: new Date(madeAt), shouldAdvanceTime: true }));
afterEach(() => void vi.useRealTimers());

test("the first release's database opens, whole", async () => {
  await openRuntime(readConfig({ dataDir: await firstReleaseFolder() }, { SUTURE_ENCRYPTION_KEY: key }));
  await expectWhole().finally(closeRuntime);
});

test("the same rows on PostgreSQL are migrated, whole", async () => {
  const { url, drop } = await newDatabase({ empty: true });
  onTestFinished(drop);
  await copyToPostgres(join(await firstReleaseFolder(), "suture.db"), url);
  await openRuntime(readConfig({ dataDir: await tempFolder() }, { SUTURE_ENCRYPTION_KEY: key, DATABASE_URL: url }));
  await expectWhole().finally(closeRuntime);
});

test("its links learn their makers, and its sessions how they began", async () => {
  const folder = await firstReleaseFolder();
  const old = await openSqlite(join(folder, "suture.db"));
  const admin = String((await old.execute(`SELECT id FROM User WHERE email = 'admin@example.com'`)).rows[0]!.id);
  const after = (hours: number) =>
    new Date(Date.parse(madeAt) + hours * 3_600_000).toISOString().replace("Z", "+00:00");
  for (const maker of [admin, "removed", "system"]) {
    await old.executeMultiple(`
      INSERT INTO Invitation (id, kind, tokenHash, email, grants, expiresAt) VALUES ('${maker}', 'reset', '${maker}', '${maker}@example.com', '[]', '${after(24)}');
      INSERT INTO AuditEntry (id, actorId, actorName, action, target) VALUES ('${maker}', '${maker}', 'Maker', 'user.reset-link-made', '${maker}@example.com');`);
  }
  for (const hours of [12, 168]) {
    await old.execute(`INSERT INTO Session (id, token, userId, createdAt, updatedAt, expiresAt)
      VALUES ('lasting ${hours}', '${hours}', '${admin}', '${after(0)}', '${after(0)}', '${after(hours)}')`);
  }
  old.close();

  await openRuntime(readConfig({ dataDir: folder }, { SUTURE_ENCRYPTION_KEY: key }));
  onTestFinished(closeRuntime);
  const links = await db().invitation.findMany({ where: { kind: "reset" } });
  expect(links.map(({ createdById }) => createdById).sort()).toEqual([admin, "system"].sort());
  expect(await db().session.findMany({ where: { bySignOn: true } })).toMatchObject([{ id: "lasting 12" }]);
});

onEachDatabase("the first release's backup", () => {
  test("is restored, whole", async () => {
    await restore(join(await firstReleaseFolder(), "suture.db"), { key });
    await expectWhole();
  });
});
