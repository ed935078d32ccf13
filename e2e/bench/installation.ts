/** `npm run bench:installation`: the dashboard's queries on a large installation, against one a tenth of its size. */
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { everywhere } from "../../lib/server/access/roles";
import { readConfig } from "../../lib/server/config";
import { startSession } from "../../lib/server/people/sessions";
import { closeRuntime, db, openRuntime } from "../../lib/server/runtime";
import { cookieHeader } from "../integration/server/http";
import { startSuture } from "../integration/server/processes";
import { startPostgres, tempFolder } from "../support";
import { accountOf, fillInstallation } from "./installation-data";

const WARM_UP = 30;
const SAMPLES = 120;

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

const LABELS = Object.keys(queries(""));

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

type Installation = Awaited<ReturnType<typeof install>>;

async function time({ server, cookie, queries }: Installation, label: string) {
  const [name, input] = queries[label]!;
  const url = `${server.match[1]}/api/query/${name}?${new URLSearchParams({ input: JSON.stringify(input) })}`;
  const started = performance.now();
  const answer = await (await fetch(url, { headers: { cookie } })).json();
  assert.ok((answer.total ?? answer.open) > 0, JSON.stringify(answer));
  return performance.now() - started;
}

/** Each query's 95th percentile on each installation, in milliseconds. They take turns, as the machine's speed wanders. */
async function measure(installations: Installation[]) {
  const times = LABELS.map(() => installations.map((): number[] => []));
  for (let sample = 0; sample < WARM_UP + SAMPLES; sample++) {
    for (const [index, label] of LABELS.entries()) {
      for (const [at, installation] of installations.entries())
        times[index]![at]!.push(await time(installation, label));
    }
  }
  const p95 = (all: number[]) => all.slice(WARM_UP).sort((a, b) => a - b)[Math.floor(SAMPLES * 0.95)]!;
  return times.map((pair) => pair.map(p95));
}

async function startScanner({ env }: Installation) {
  const scanner = fork(fileURLToPath(new URL("installation-scanner.ts", import.meta.url)), {
    env: { ...process.env, ...env },
  });
  await once(scanner, "message");
  return scanner;
}

const postgres = process.argv.includes("--postgres") ? await startPostgres() : undefined;
const both = [await install(5, await postgres?.createDatabase()), await install(50, await postgres?.createDatabase())];
const idle = await measure(both);
const scanners = await Promise.all(both.map(startScanner));
const scanning = await measure(both);
for (const scanner of scanners) scanner.kill();
await Promise.all(both.map(({ server }) => server.stop()));
await postgres?.stop();

console.log(
  "| Query | A tenth | Large | Ratio | A tenth, scanning | Large, scanning | Ratio |\n|---|---|---|---|---|---|---|",
);
LABELS.forEach((name, index) => {
  const cells = [idle, scanning].flatMap((mode) => {
    const [few, many] = mode[index] as [number, number];
    return [
      `${few.toFixed(0)} ms`,
      `${many.toFixed(0)} ms`,
      `${(many / few).toFixed(1)}x${many / few > 2 ? ": **missed**" : ""}`,
    ];
  });
  console.log(`| ${name} | ${cells.join(" | ")} |`);
});
