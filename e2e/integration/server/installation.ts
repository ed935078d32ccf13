import { afterAll, afterEach, beforeAll, beforeEach, describe } from "vitest";
import { type Actor, everywhere, type Grant, type Role } from "../../../lib/server/access/roles";
import { readConfig } from "../../../lib/server/config";
import { JOBS } from "../../../lib/server/jobs/all";
import type { Job } from "../../../lib/server/jobs/job";
import { closeRuntime, db, openRuntime } from "../../../lib/server/runtime";
import { tempFolder } from "../../support";
import { newDatabase } from "../../support/databases";
import { IS_THOROUGH } from "../../support/thorough";

export interface Installation {
  /** What a `suture` process needs to join it. */
  env: Record<string, string>;
}

type Database = "SQLite" | "PostgreSQL";
type Suite = [
  title: string,
  tests: (installation: Installation, database: string) => void,
  options?: { shared?: boolean },
];

/** Runs the tests once on each database. Each test gets a new, empty installation, opened in this process. */
export function onEachDatabase(...suite: Suite) {
  onDatabases(["SQLite", "PostgreSQL"], ...suite);
}

/** For slow tests whose subject is not their SQL. A thorough run does these on both too. */
function onOne(database: Database) {
  return (...suite: Suite) => (IS_THOROUGH ? onEachDatabase(...suite) : onDatabases([database], ...suite));
}
export const onSqlite = onOne("SQLite");
export const onPostgres = onOne("PostgreSQL");

function onDatabases(databases: Database[], ...[title, tests, { shared = false } = {}]: Suite) {
  describe.each(databases)(`${title} on %s`, (database) => {
    const installation: Installation = { env: {} };
    let postgres: Awaited<ReturnType<typeof newDatabase>> | undefined;
    (shared ? beforeAll : beforeEach)(async () => {
      postgres = database === "PostgreSQL" ? await newDatabase() : undefined;
      Object.assign(installation, await openInstallation(postgres && { DATABASE_URL: postgres.url }));
    });
    (shared ? afterAll : afterEach)(async () => {
      await closeRuntime();
      await postgres?.drop();
      postgres = undefined;
    });
    tests(installation, database);
  });
}

/** An empty installation on SQLite, for the caller to end with `closeRuntime`. */
export async function openInstallation(settings: Record<string, string> = {}): Promise<Installation> {
  const env = { SUTURE_DATA_DIR: await tempFolder(), ...settings };
  await openRuntime(readConfig({}, env));
  return { env };
}

let people = 0;

export async function addUser(role: Role | Grant[], name = `User ${++people}`): Promise<Actor> {
  const grants = typeof role === "string" ? everywhere(role) : role;
  const { id } = await db().user.create({ data: { name, email: `user${++people}@example.com`, grants } });
  return { kind: "user", id, personId: id, name, grants };
}

/** Does a job's due work here and now, as a worker would. */
export async function runDue(job: Job) {
  for (const id of await job.due()) await job.run(id, new AbortController().signal);
}

export const jobNamed = (name: string) => JOBS.find((job) => job.name === name)!;

/** The same for each of these jobs in turn. */
export async function work(...names: string[]) {
  for (const name of names) await runDue(jobNamed(name));
}

/** Every row of every table, as text. */
export async function everythingStored() {
  const models = Object.keys(db()).filter((key) => /^[a-z]/.test(key) && (db() as any)[key].findMany);
  return JSON.stringify(await Promise.all(models.map((model) => (db() as any)[model].findMany())));
}
