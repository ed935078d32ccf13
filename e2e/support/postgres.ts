import { execFile, execFileSync } from "node:child_process";
import { chownSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { freePort, startService } from "../../lib/sandbox/processes";
import { findProgram } from "../../lib/sandbox/tools";
import { tempFolder } from "./folders";

/** Debian keeps the server's programs off PATH. */
export function findPostgresProgram(name: string) {
  const debian = "/usr/lib/postgresql";
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  const found = versions.map((version) => join(debian, version, "bin", name)).find(existsSync) ?? findProgram(name);
  if (!found) throw new Error("The tests need PostgreSQL: `apt-get install postgresql` or `brew install postgresql`.");
  return found;
}

/** PostgreSQL refuses to run as root. */
function serverUser(): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const id = (flag: string) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

export async function queryAt(url: string, text: string) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

/** A server of the caller's own. A test that only needs a database takes `newDatabase`, which is much quicker. */
export async function startPostgres() {
  const [folder, port] = await Promise.all([tempFolder(), freePort()]);
  const user = serverUser();
  if (user.uid !== undefined) chownSync(folder, user.uid, user.gid!);
  const options = { ...user, cwd: folder, env: { PATH: process.env.PATH!, LC_ALL: "C", NODE_ENV: "test" as const } };
  const data = join(folder, "data");
  const layout = ["-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"];
  await promisify(execFile)(findPostgresProgram("initdb"), layout, options);

  const urlOf = (database: string) => `postgres://postgres@127.0.0.1:${port}/${database}?sslmode=disable`;
  const query = (text: string, database = "postgres") => queryAt(urlOf(database), text);
  // Nothing here has to outlive a crash of the machine.
  const settings = ["fsync=off", "full_page_writes=off", "autovacuum=off", "max_connections=400"];
  const args = ["-D", data, "-h", "127.0.0.1", "-p", `${port}`, "-k", "", ...settings.flatMap((it) => ["-c", it])];
  const start = () =>
    startService(findPostgresProgram("postgres"), args, {
      ...options,
      stopSignal: "SIGINT",
      isReady: () => query("select 1").then(() => true),
    });

  let service = await start();
  let databases = 0;
  return {
    url: urlOf("postgres"),
    query,
    /** Resolves to the URL of a new, empty database. */
    async createDatabase(name = `test_${++databases}`) {
      await query(`create database "${name}"`);
      return urlOf(name);
    },
    async restart() {
      await service.stop();
      service = await start();
    },
    stop: () => service.stop(),
  };
}
