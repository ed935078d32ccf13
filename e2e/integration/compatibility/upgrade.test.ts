/** Each folder in fixtures was written by its release's own code: see make-fixture.ts. */
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { initRepository } from "../../../lib/sandbox/repository";
import { type Actor, SYSTEM } from "../../../lib/server/access/roles";
import { backup } from "../../../lib/server/backup/backup";
import { restore } from "../../../lib/server/backup/restore";
import { readConfig } from "../../../lib/server/config";
import { importConfiguration } from "../../../lib/server/configuration/import";
import { DATA_KEY } from "../../../lib/server/db/data-key";
import { identify } from "../../../lib/server/people/identify";
import { signIn } from "../../../lib/server/people/sign-in";
import * as use from "../../../lib/server/registry";
import { closeRuntime, db, openRuntime, unseal } from "../../../lib/server/runtime";
import { openShare } from "../../../lib/server/shares/open";
import { openLocalStack } from "../../../lib/stack/local/open";
import { applyPlanFile } from "../../../lib/surgery/local/apply";
import { DataFolder } from "../../../lib/surgery/local/data-folder";
import { optionsOf, type PlanFile, readPlanFile } from "../../../lib/surgery/local/plan-file";
import { planUndo } from "../../../lib/surgery/plan/planner";
import { type Repository, runOrThrow, tempFolder } from "../../support";
import { newDatabase } from "../../support/databases";
import { queryAt } from "../../support/postgres";
import { stubEnvs } from "../../support/stubs";
import { IS_THOROUGH } from "../../support/thorough";
import { jobNamed, runDue } from "../server/installation";
import { logs, retentions, setRetention } from "./estate";
import { type RecordedCloud, startRecordedCloud } from "./recorded-cloud";

const FIXTURES = join(import.meta.dirname, "fixtures");
const RELEASES = readdirSync(FIXTURES).filter((name) => name.startsWith("release-"));
const DATABASES = ["SQLite", "PostgreSQL"] as const;
type Database = (typeof DATABASES)[number];

let cloud: RecordedCloud;
beforeAll(async () => void (cloud = await startRecordedCloud()));
afterAll(() => cloud?.stop());
afterEach(async () => {
  vi.unstubAllEnvs();
  await closeRuntime();
});

async function work(name: string) {
  const job = jobNamed(name);
  while ((await job.due()).length > 0) await runDue(job);
}

async function environmentFor(database: Database, { empty = false } = {}): Promise<Record<string, string>> {
  const SUTURE_DATA_DIR = await tempFolder();
  if (database === "SQLite") return { SUTURE_DATA_DIR };
  const { url, drop } = await newDatabase({ empty });
  onTestFinished(drop);
  return { SUTURE_DATA_DIR, DATABASE_URL: url };
}

const byId = (rows: { id: string }[]) => Object.fromEntries(rows.map((row) => [row.id, row]));

async function storedFindings() {
  const select = { id: true, address: true, field: true, status: true, state: true, firstSeenAt: true };
  const rows = await db().finding.findMany({ select });
  return byId(JSON.parse(JSON.stringify(rows)));
}

/** Every row by its table, with secrets opened. A restore adds to the audit log, and keeps its own data key. */
async function storedRows() {
  const models = Object.keys(db()).filter((key) => /^[a-z]/.test(key) && db()[key].findMany);
  const tables: Record<string, string[]> = {};
  for (const model of models.filter((name) => !["lease", "rateWindow", "task"].includes(name))) {
    const rows = (await db()[model].findMany()).filter(
      (row) => row.action !== "installation.restored" && row.key !== DATA_KEY,
    );
    const plain = (column: string, value: any) =>
      column.startsWith("sealed")
        ? unseal(value)
        : value?.constructor === Object
          ? Object.fromEntries(Object.entries(value).sort())
          : value;
    tables[model] = rows.map((row) => JSON.stringify(row, plain)).sort();
  }
  return tables;
}

describe.each(RELEASES)("what %s wrote", (release) => {
  const pathOf = (name: string) => join(FIXTURES, release, name);
  const read = (name: string) => readFileSync(pathOf(name));
  const unzip = (name: string) => gunzipSync(read(`${name}.gz`));
  const facts = JSON.parse(read("facts.json").toString());
  const key = facts.secrets.SUTURE_ENCRYPTION_KEY;
  const open = (env: Record<string, string>) => openRuntime(readConfig({}, { ...env, SUTURE_ENCRYPTION_KEY: key }));
  // The other suites scan and repair what today's code writes, so its fixture is only opened.
  const isNewest = release === RELEASES.at(-1);
  let repository: Repository;

  // Its sessions, links and requests expire.
  beforeAll(() => void vi.useFakeTimers({ toFake: ["Date"], now: new Date(facts.madeAt), shouldAdvanceTime: true }));
  afterAll(() => void vi.useRealTimers());

  async function rebuildEstate() {
    await cloud.replay(JSON.parse(unzip("cloud.json").toString()));
    const folder = await tempFolder();
    await runOrThrow("git", ["clone", "-q", pathOf("repository.bundle"), folder]);
    repository = await initRepository(folder);
    await repository.git("remote", "remove", "origin");
  }

  /** The cloud has another port now, and the repository another folder. */
  const moved = (text: string) =>
    text.replace(/http:\/\/127\.0\.0\.1:\d+/g, cloud.url).replaceAll(facts.repository, repository.path);

  async function upgrade(database: Database) {
    await rebuildEstate();
    const env = await environmentFor(database, { empty: true });
    if (env.DATABASE_URL) await queryAt(env.DATABASE_URL, unzip("postgresql.sql").toString());
    else
      for (const file of ["suture.db", "suture.db-wal"].filter((name) => existsSync(pathOf(`${name}.gz`))))
        writeFileSync(join(env.SUTURE_DATA_DIR, file), unzip(file));
    await open(env);
    for (const table of [db().account, db().backend, db().repository] as any[]) {
      for (const { id, config } of await table.findMany())
        await table.update({ where: { id }, data: { config: JSON.parse(moved(JSON.stringify(config))) } });
    }
  }

  async function expectWhole({ token, links, surgeries, findings }) {
    expect(await storedFindings()).toEqual(byId(findings));
    const approver = (await identify(new Headers({ authorization: `Bearer ${token}` })))!;
    expect(approver).toMatchObject({ grants: [{ role: "approver" }] });
    expect((await use.ignoreRules(approver, {})).items).toMatchObject([
      { address: "aws_vpc.*", findings: 1 },
      { address: logs("ignored"), findings: 1 },
    ]);
    for (const link of Object.values<string>(links)) {
      const { digest } = (await openShare(link, undefined, { count: false })) as any;
      expect(digest.stacks.flatMap(({ resources }) => resources)).toContainEqual(
        expect.objectContaining({ address: "aws_security_group.web", status: "drift" }),
      );
    }
    for (const [name, { id, hash }] of Object.entries<any>(surgeries)) {
      const status = { repaired: "succeeded", approved: "approved" }[name] ?? "requested";
      expect(await use.surgery(approver, { id }), name).toMatchObject({ status, hash });
    }
    const { id } = findings.find(({ address }) => address === "aws_iam_role.app");
    expect(await use.finding(approver, { id })).toMatchObject({
      assignee: { name: "admin" },
      events: expect.arrayContaining([expect.objectContaining({ text: "Who attached this?" })]),
    });
    return approver;
  }

  async function expectSameAfterScans({ stackId, findings }, queue: () => Promise<unknown>) {
    const { reportScanId } = await use.stack(SYSTEM, { id: stackId });
    await queue();
    await work("scan");
    expect((await use.stack(SYSTEM, { id: stackId })).reportScanId).not.toBe(reportScanId);
    expect((await use.stacks(SYSTEM, {})).items.map(({ health }) => health)).toEqual(["ok", "ok", "ok"]);
    expect(await storedFindings()).toEqual(byId(findings));
  }

  async function expectWorkGoesOn(database: Database, approver: Actor) {
    const { stackId, surgeries } = facts[database];
    const scanStack = () => use.queueScan(SYSTEM, { stackId });
    // The search for unmanaged resources, and the kinds of repair, do not depend on the database.
    const isWhole = IS_THOROUGH || database === "SQLite";
    await expectSameAfterScans(facts[database], isWhole ? () => use.queueAllScans(SYSTEM, {}) : scanStack);
    if (IS_THOROUGH) {
      await use.updateStack(SYSTEM, { id: stackId, settings: { depth: "full" } });
      await expectSameAfterScans(facts[database], scanStack);
    }

    await setRetention(cloud, "stale", 90);
    if (isWhole) await work("surgery-review");
    const requested = ["revert", "stale", ...(isWhole ? ["rule", "accept", "adopt", "excise"] : [])];
    for (const name of requested) await use.approveSurgery(approver, surgeries[name]);
    await work("surgery");
    for (const name of ["approved", ...requested]) {
      const { status, message } = await use.surgery(approver, surgeries[name]);
      expect(`${status}: ${message}`, name).toMatch(
        name === "stale" ? /^stale: .*values of aws_cloudwatch_log_group.stale are no longer/ : /^succeeded/,
      );
    }
    expect(await retentions(cloud)).toMatchObject({ reverted: 7, stale: 90, ignored: 30 });
    if (!isWhole) return;

    const { branch } = await use.surgery(approver, surgeries.accept);
    expect(await repository.git("diff", "main", branch!)).toContain("+  retention_in_days = 30");
    const undo = await use.planUndo(SYSTEM, surgeries.repaired);
    await work("surgery-plan");
    expect(await use.surgery(SYSTEM, undo)).toMatchObject({ status: "draft" });
  }

  test.each(DATABASES)("on %s is upgraded in place", async (database) => {
    await upgrade(database);
    const approver = await expectWhole(facts[database]);
    expect(await identify(new Headers({ cookie: facts[database].cookie }))).toMatchObject({ name: "admin" });

    const file = { name: "suture.yml", text: moved(read("suture.yml").toString()), dryRun: true };
    const changes = await importConfiguration(SYSTEM, { ...file, readSecret: ({ env }: any) => facts.secrets[env] });
    // After the import, a release with reviews and events was given a forge's token and a queue.
    const since = release === "release-1" ? [[], [], [], []] : [["events"], [], ["reviews", "secrets"], []];
    expect(changes.map(({ outcome, fields }) => outcome !== "added" && fields)).toEqual(since);

    if (!isNewest || IS_THOROUGH) await expectWorkGoesOn(database, approver);
  });

  async function restoreOn(database: Database) {
    const file = join(await tempFolder(), "backup");
    writeFileSync(file, unzip("backup"));
    await open(await environmentFor(database));
    await restore(file, {});
  }

  test.each(isNewest ? DATABASES.slice(0, 1) : DATABASES)(
    "as a backup is restored on %s, and its report is taken",
    async (database) => {
      await restoreOn(database);
      await expectWhole(facts.PostgreSQL);
      expect(await signIn({ email: "admin@example.com", password: "a long test password" }, "client")).toHaveLength(1);

      const report = JSON.parse(read("report.json").toString());
      const { id } = await use.pushReport(SYSTEM, { report });
      await work("scan");
      const verdicts = ({ resources }) => resources.map(({ address, status }) => `${address} ${status}`).sort();
      expect(verdicts(await use.scanReport(SYSTEM, { id }))).toEqual(verdicts(report));
    },
  );

  test("on the command line is applied once, and can be undone", async () => {
    await rebuildEstate();
    const home = await tempFolder();
    cpSync(pathOf("home"), home, { recursive: true });
    stubEnvs({ ...cloud.env, XDG_DATA_HOME: home, SUTURE_ENCRYPTION_KEY: key });
    const data = new DataFolder();
    const planFile = async (name: string) => ({ ...(await readPlanFile(pathOf(name))), dir: repository.path });
    const apply = (file: PlanFile) =>
      applyPlanFile(file, { data, lockTimeoutMs: 0, onProgress() {}, describeBug: String });

    const waiting = await planFile("waiting.plan");
    expect(waiting.plan.subjects).toMatchObject([{ address: logs("local"), changes: [{ from: 30, to: 7 }] }]);
    if (!isNewest || IS_THOROUGH) {
      expect(await apply(waiting)).toMatchObject({ status: "succeeded", repeated: false });
      expect(await retentions(cloud)).toMatchObject({ local: 7 });
    }

    const applied = await planFile("applied.plan");
    expect(await apply(applied)).toMatchObject({ status: "succeeded", repeated: true });
    const stack = await openLocalStack(applied.dir, await optionsOf(applied, data));
    const undo = await planUndo(stack, applied.plan, data.vault).finally(stack.close);
    expect(undo.subjects).toMatchObject([{ address: logs("excised"), action: "restore" }]);
    expect(await apply({ ...applied, plan: undo })).toMatchObject({ status: "succeeded" });
  });

  if (!isNewest) return;
  test.each([DATABASES, DATABASES.toReversed()])(
    "is backed up today on %s and restored on %s, row for row",
    async (from, to) => {
      await restoreOn(from);
      const before = await storedRows();
      for (const table of ["review", "reviewedStack", "forgePoll", "stackEvent", "seenEvent", "reread", "lastEvent"])
        expect(before[table], table).not.toEqual([]);
      const file = join(await tempFolder(), "backup");
      await backup(file);
      await closeRuntime();

      await open(await environmentFor(to));
      await restore(file, {});
      expect(await storedRows()).toEqual(before);
    },
  );
});
