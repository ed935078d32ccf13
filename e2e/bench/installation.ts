/** `npm run bench:installation`: the dashboard's queries on a large installation, against one a tenth of its size. */
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { readConfig } from "../../lib/server/config";
import { startSession } from "../../lib/server/people/sessions";
import { closeRuntime, db, openRuntime } from "../../lib/server/runtime";
import { everywhere } from "../../lib/server/access/roles";
import { startPostgres, tempFolder } from "../rig";
import { cookieHeader } from "../server/http";
import { startSuture } from "../server/processes";
import { accountOf, fillInstallation } from "./installation-data";

const WARM_UP = 30;
const SAMPLES = 200;

const queries = (stackId: string): Record<string, [string, object]> => ({
  Overview: ["overview", {}],
  "Findings list": ["findings", {}],
  "Search findings": ["findings", { q: "s7-" }],
  "Search resources": ["tree", { q: "s7-1" }],
  "Search that matches all": ["tree", { q: "aws_instance" }],
  "Open the tree": ["tree", {}],
  "Open an account": ["tree", { parent: { account: accountOf(7) } }],
  "Open a stack": ["tree", { parent: { account: accountOf(7), stackId } }],
});

async function install(accounts: number, databaseUrl: string | undefined) {
  console.error(`Filling an installation of ${accounts} accounts`);
  const env = { SUTURE_DATA_DIR: await tempFolder(), ...(databaseUrl && { DATABASE_URL: databaseUrl }) };
  await openRuntime(readConfig({}, env));
  await fillInstallation(accounts);
  if (databaseUrl) await db().$executeRaw`VACUUM ANALYZE`;
  const user = await db().user.create({
    data: { name: "Viewer", email: "viewer@example.com", grants: everywhere("viewer") },
  });
  const cookie = cookieHeader(await startSession(user.id));
  const { id } = await db().stack.findUniqueOrThrow({ where: { name: "stack-7" } });
  await closeRuntime();
  const server = await startSuture(["serve", "--port", "0", "--no-worker"], env, /running at (\S+)\n/);
  return { env, server, cookie, queries: queries(id) };
}

/** The 95th percentile of each query, in milliseconds, over HTTP. */
async function measure({ server, cookie, queries }: Awaited<ReturnType<typeof install>>) {
  const times = Object.keys(queries).map((): number[] => []);
  for (let sample = 0; sample < WARM_UP + SAMPLES; sample++) {
    for (const [index, [name, input]] of Object.values(queries).entries()) {
      const started = performance.now();
      const response = await fetch(
        `${server.match[1]}/api/query/${name}?${new URLSearchParams({ input: JSON.stringify(input) })}`,
        { headers: { cookie } },
      );
      const answer = await response.json();
      times[index]!.push(performance.now() - started);
      assert.ok((answer.total ?? answer.open) > 0, JSON.stringify(answer));
    }
  }
  return times.map((all) => all.slice(WARM_UP).sort((a, b) => a - b)[Math.floor(SAMPLES * 0.95)]!);
}

async function idleAndScanning(accounts: number, databaseUrl: string | undefined) {
  const installation = await install(accounts, databaseUrl);
  const idle = await measure(installation);
  const scanner = fork(fileURLToPath(new URL("installation-scanner.ts", import.meta.url)), {
    env: { ...process.env, ...installation.env },
  });
  await once(scanner, "message");
  const scanning = await measure(installation);
  scanner.kill();
  await installation.server.stop();
  return [idle, scanning];
}

const postgres = process.argv.includes("--postgres") ? await startPostgres() : undefined;
const small = await idleAndScanning(5, await postgres?.createDatabase());
const large = await idleAndScanning(50, await postgres?.createDatabase());
await postgres?.stop();

console.log(
  "| Query | A tenth | Large | Ratio | A tenth, scanning | Large, scanning | Ratio |\n|---|---|---|---|---|---|---|",
);
Object.keys(queries("")).forEach((name, index) => {
  const cells = [0, 1].flatMap((mode) => {
    const [few, many] = [small[mode]![index]!, large[mode]![index]!];
    return [
      `${few.toFixed(0)} ms`,
      `${many.toFixed(0)} ms`,
      `${(many / few).toFixed(1)}x${many / few > 2 ? ": **missed**" : ""}`,
    ];
  });
  console.log(`| ${name} | ${cells.join(" | ")} |`);
});
