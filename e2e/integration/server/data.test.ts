import { randomBytes } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import { readConfig } from "../../../lib/server/config";
import { backendOf } from "../../../lib/server/connections/stored";
import { openSqlite } from "../../../lib/server/db/client";
import { migrate } from "../../../lib/server/db/migrate";
import { dispatch } from "../../../lib/server/dispatch";
import * as use from "../../../lib/server/registry";
import { closeRuntime, db, openRuntime } from "../../../lib/server/runtime";
import { suture, tempFolder } from "../../support";
import { newDatabase } from "../../support/databases";
import { addUser, onEachDatabase } from "./installation";
import { addStack, drifted, inSync, scanFinding } from "./reports";

const newKey = () => randomBytes(32).toString("base64");
const open = (env: Record<string, string>) => openRuntime(readConfig({}, env));

async function fill() {
  await addUser("admin");
  await use.saveBackend(SYSTEM, {
    name: "states",
    verify: false,
    config: { type: "local", folder: "/none" },
    secrets: { passphrase: "open sesame" },
  });
  const stack = await addStack("app");
  await scanFinding(
    stack,
    Array.from({ length: 50 }, (_, index) => inSync(`aws_vpc.v${index}`)),
  );
  await scanFinding(stack, [drifted("aws_instance.web", "ami")]);
}

async function contents() {
  const { items: scans } = await use.scans(SYSTEM, {});
  const { items: findings } = await use.findings(SYSTEM, {});
  return {
    scans,
    reports: await Promise.all(scans.map(({ id }) => use.scanReport(SYSTEM, { id }))),
    findings: await Promise.all(findings.map(({ id }) => use.finding(SYSTEM, { id }))),
    people: await use.people(SYSTEM, {}),
    secrets: (await db().backend.findMany()).map((row) => backendOf(row).secrets),
  };
}

afterEach(async () => {
  vi.unstubAllEnvs();
  await closeRuntime();
});

onEachDatabase("stored data", (installation) => {
  test("a backup is made and restored while the installation is open", async () => {
    const { env } = installation;
    await fill();
    const before = await contents();
    const file = join(await tempFolder(), "suture.backup");
    expect(await suture(["backup", file], { env })).toMatchObject({ code: 0 });
    expect(readFileSync(file, "latin1")).not.toContain("open sesame");

    await use.removeStack(SYSTEM, { id: before.scans[0]!.stackId });
    expect(await suture(["restore", file], { env })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("--replace"),
    });
    expect(await suture(["restore", file, "--replace"], { env })).toMatchObject({ code: 0 });
    expect(await contents()).toEqual(before);
    expect((await use.auditLog(SYSTEM, {})).items.map(({ action }) => action)).toEqual([
      "installation.restored",
      "stack.removed",
      "backend.added",
    ]);
  });

  test("a missing or wrong key is a clear error, and the key can be rotated", async () => {
    const { env } = installation;
    await fill();
    const before = await contents();
    await closeRuntime();
    const file = join(env.SUTURE_DATA_DIR!, "encryption.key");
    const oldKey = readFileSync(file, "utf8");

    renameSync(file, `${file}.away`);
    await expect(open(env)).rejects.toThrow("The encryption key is missing. Set SUTURE_ENCRYPTION_KEY");
    await expect(open({ ...env, SUTURE_ENCRYPTION_KEY: "short" })).rejects.toThrow("32 bytes in base64");
    renameSync(`${file}.away`, file);

    expect(await suture(["rotate-key"], { env })).toMatchObject({ code: 0 });
    await expect(open({ ...env, SUTURE_ENCRYPTION_KEY: oldKey })).rejects.toThrow(
      "not the one this database was written with",
    );
    const next = newKey();
    const rotation = { ...env, SUTURE_ENCRYPTION_KEY: readFileSync(file, "utf8"), SUTURE_NEW_ENCRYPTION_KEY: next };
    expect(await suture(["rotate-key"], { env: rotation })).toMatchObject({ code: 0 });
    await open({ ...env, SUTURE_ENCRYPTION_KEY: next });
    expect(await contents()).toEqual(before);
  });

  test("a database from a newer release is refused", async () => {
    await db()
      .$executeRaw`INSERT INTO "_prisma_migrations" ("id", "checksum", "migration_name") VALUES ('1', '', '29990101000000_future')`;
    await expect(migrate(readConfig({}, installation.env))).rejects.toThrow("written by a newer Suture");
  });
});

test("a backup moves an installation from SQLite to PostgreSQL", async () => {
  const postgres = await newDatabase({ empty: true });
  onTestFinished(postgres.drop);
  const from = { SUTURE_DATA_DIR: await tempFolder(), SUTURE_ENCRYPTION_KEY: newKey() };
  const to = {
    SUTURE_DATA_DIR: await tempFolder(),
    SUTURE_ENCRYPTION_KEY: newKey(),
    DATABASE_URL: postgres.url,
  };
  await open(from);
  await fill();
  const before = await contents();
  await closeRuntime();

  const file = join(await tempFolder(), "suture.backup");
  await suture(["backup", file], { env: from });
  expect((await suture(["restore", file], { env: to })).stderr).toContain("Set SUTURE_BACKUP_KEY");
  expect(
    await suture(["restore", file], { env: { ...to, SUTURE_BACKUP_KEY: from.SUTURE_ENCRYPTION_KEY } }),
  ).toMatchObject({ code: 0 });
  await open(to);
  expect(await contents()).toEqual(before);
  await closeRuntime();
});

test("SQLite is backed up before a migration, and one that fails changes nothing", async () => {
  const env = { SUTURE_DATA_DIR: await tempFolder() };
  await open(env);
  await fill();
  const before = await contents();
  await closeRuntime();

  const release = await tempFolder();
  const added = join(release, "prisma/migrations/sqlite/29990101000000_later");
  cpSync("prisma/migrations", join(release, "prisma/migrations"), { recursive: true });
  mkdirSync(added);
  vi.stubEnv("SUTURE_PACKAGE_ROOT", release);
  writeFileSync(join(added, "migration.sql"), `DELETE FROM "Finding"; SELECT nonsense FROM "Stack";`);
  await expect(open(env)).rejects.toThrow("nonsense");
  writeFileSync(join(added, "migration.sql"), `ALTER TABLE "Stack" ADD COLUMN "later" TEXT;`);
  await open(env);
  expect(await contents()).toEqual(before);

  const backups = join(env.SUTURE_DATA_DIR, "backups");
  const copy = await openSqlite(join(backups, readdirSync(backups).sort().at(-1)!));
  expect(Object.keys((await copy.execute(`SELECT * FROM "Stack"`)).rows[0]!)).not.toContain("later");
  copy.close();
});

test("a full disk gives an error, and no damage", async () => {
  await open({ SUTURE_DATA_DIR: await tempFolder() });
  await fill();
  const [{ stackId }] = (await use.scans(SYSTEM, {})).items as any;
  const { findings } = await contents();
  // SQLite reports this limit exactly as it does a disk with no room.
  await db().$queryRawUnsafe("PRAGMA max_page_count = 1");

  const large = await scanFinding(
    stackId,
    Array.from({ length: 3000 }, (_, index) => inSync(`aws_vpc.v${index}`)),
  );
  expect(await use.scan(SYSTEM, { id: large })).toMatchObject({
    status: "failed",
    error: expect.stringContaining("The disk is full"),
  });
  const refused = await dispatch("action", "updateStack", SYSTEM, {
    id: stackId,
    variables: `a = "${"x".repeat(400_000)}"`,
  });
  expect(refused).toMatchObject({ error: { message: expect.stringContaining("The disk is full") } });

  await db().$queryRawUnsafe("PRAGMA max_page_count = 1000000");
  expect(await db().$queryRawUnsafe("PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
  expect((await use.findings(SYSTEM, {})).items).toMatchObject([{ id: findings[0]!.id, state: "open" }]);
  expect(await use.scan(SYSTEM, { id: await scanFinding(stackId, []) })).toMatchObject({ status: "succeeded" });
});
