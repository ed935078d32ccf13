/**
 * Has a release write each of its formats into fixtures/NAME. Run it once for each release:
 *
 *   npx tsx e2e/integration/compatibility/make-fixture.ts NAME [FOLDER]
 *
 * FOLDER holds the release's source, after `npm run build:cli`. Without it, this checkout is the release.
 */
import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { SendMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import { packageRoot } from "../../../lib/base/package-root";
import { poll } from "../../../lib/base/retry";
import { startForge } from "../../../lib/sandbox/forge/server";
import { MOTO_ACCOUNT, run, runOrThrow, startPostgres, tempFolder, tempRepository } from "../../support";
import { findPostgresProgram } from "../../support/postgres";
import { trailMessage } from "../server/trail-message";
import { applyAndDrift, CODE, logs, PASSWORD, setRetention, UNMANAGED } from "./estate";
import { KEYS, startRecordedCloud } from "./recorded-cloud";

process.env.SUTURE_LOG_LEVEL ??= "warn";
const [name, release = packageRoot()] = process.argv.slice(2);
assert(name, "Give the fixture's name.");
const target = join(import.meta.dirname, "fixtures", name);
assert(!existsSync(target), `${target} exists. A released fixture is never made again.`);

const load = (path: string) => import(pathToFileURL(resolve(release, "lib/server", `${path}.ts`)).href);
const use = await load("registry");
const { SYSTEM } = await load("access/roles");
const { readConfig } = await load("config");
const { JOBS } = await load("jobs/all");
const { identify } = await load("people/identify");
const { acceptInvitation, createSetupLink } = await load("people/invitations");
const { closeRuntime, db, openRuntime } = await load("runtime");

const out = await tempFolder();
const repository = await tempRepository(CODE);
const checkout = await tempFolder();
cpSync(repository.path, checkout, { recursive: true });
const cloud = await startRecordedCloud();
const postgres = await startPostgres();
const forge = await startForge("github", repository);
const queueUrl = `${cloud.url}/${MOTO_ACCOUNT}/events`;
const secrets = {
  SUTURE_ENCRYPTION_KEY: Buffer.alloc(32, 1).toString("base64"),
  SECRET_KEY: KEYS.secretAccessKey,
  VARIABLES: `password = "${PASSWORD}"`,
};
const auth = `{ method: keys, accessKeyId: ${KEYS.accessKeyId} }`;
const IMPORT_FILE = `version: 1

accounts:
  - name: production
    cloud: aws
    regions: [us-east-1]
    endpoint: ${cloud.url}
    read: ${auth}
    write: ${auth}
    unmanaged: true
    secrets:
      read: { secretAccessKey: { env: SECRET_KEY } }
      write: { secretAccessKey: { env: SECRET_KEY } }

backends:
  - name: states
    type: s3
    bucket: states
    region: us-east-1
    endpoint: ${cloud.url}
    lockfile: true
    auth: ${auth}
    secrets: { secretAccessKey: { env: SECRET_KEY } }

repositories:
  - { name: infra, path: ${repository.path}, branch: main }

stacks:
  - name: app
    backend: states
    repository: infra
    root: .
    variables: { env: VARIABLES }
    inputsComplete: true
    labels: [env=production]
    protected: true
`;

const save = (file: string, content: string | Buffer) =>
  writeFileSync(join(out, file), file.endsWith(".gz") ? gzipSync(content) : content);

async function suture(args: string[], env = {}) {
  const { code, stdout, stderr } = await run(process.execPath, [resolve(release, "bin/suture.js"), ...args], {
    cwd: out,
    env: { ...cloud.env, ...secrets, XDG_DATA_HOME: join(out, "home"), ...env },
  });
  // 2 is drift.
  assert(code === 0 || code === 2, stderr);
  return stdout;
}

async function work(name: string) {
  const job = JOBS.find((each) => each.name === name);
  for (let due; (due = await job.due()).length > 0;)
    for (const id of due) await job.run(id, new AbortController().signal);
}

async function useCommandLine() {
  const stack = [checkout, `--var=password=${PASSWORD}`];
  await suture(["surgery", "plan", ...stack, "excise", logs("excised"), "--out", "applied.plan"]);
  await suture(["surgery", "apply", "applied.plan"]);
  await suture(["surgery", "plan", ...stack, "revert", logs("local"), "--out", "waiting.plan"]);
  save("report.json", await suture(["scan", ...stack, "--json"]));
}

async function addPerson(link: string, email: string) {
  const password = "a long test password";
  const cookies = await acceptInvitation({ token: link.split("/").at(-1), name: email.split("@")[0], email, password });
  const cookie = cookies.map((each: string) => each.split(";")[0]).join("; ");
  return { cookie, actor: await identify(new Headers({ cookie })) };
}

/** Leaves the cloud as it found it. */
async function useServer(env: Record<string, string>) {
  await suture(["import", "suture.yml"], env);
  await openRuntime(readConfig({}, { ...secrets, ...env }));
  const { actor: admin, cookie } = await addPerson(await createSetupLink(), "admin@example.com");
  const invitation = await use.inviteUser(admin, { email: "dana@example.com", grants: [{ role: "operator" }] });
  const { actor: dana } = await addPerson(invitation.url, "dana@example.com");
  const { token } = await use.createApiToken(admin, { name: "ci", grants: [{ role: "approver" }] });
  const { id: stackId } = await db().stack.findFirstOrThrow({ where: { name: "app" } });
  const findingsOn = async (address: string) =>
    (await db().finding.findMany({ where: { address: { contains: address } } })).map(({ id }) => id);

  async function request(kind: string, address: string) {
    const findingIds = await findingsOn(address);
    const [{ id }] = (await use.planRepairs(dana, { kind, findingIds, stackId })).items;
    await work("surgery-plan");
    const { status, message, hash } = await use.surgery(dana, { id });
    assert.equal(status, "draft", message);
    await use.requestSurgery(dana, { id, hash, reason: "Left from the incident" });
    return { id, hash };
  }

  await setRetention(cloud, "repaired", 30);
  await work("scan");
  const repaired = await request("revert", logs("repaired"));
  await use.approveSurgery(admin, repaired);
  await work("surgery");
  await use.queueScan(dana, { stackId });
  await work("scan");

  await use.ignoreFindings(dana, { ids: await findingsOn(logs("ignored")), reason: "Kept for the auditors" });
  await use.addIgnoreRule(dana, { address: "aws_vpc.*", field: "tags*", reason: "Tagged by billing" });
  await use.assignFindings(dana, { ids: await findingsOn("aws_iam_role.app"), userId: admin.id });
  await use.commentOnFindings(dana, { ids: await findingsOn("aws_iam_role.app"), text: "Who attached this?" });
  const surgeries = {
    repaired,
    revert: await request("revert", logs("reverted")),
    rule: await request("revert", "aws_security_group.web"),
    stale: await request("revert", logs("stale")),
    accept: await request("accept", logs("accepted")),
    adopt: await request("adopt", UNMANAGED),
    excise: await request("excise", "aws_sns_topic.deleted"),
    approved: await request("revert", "aws_ssm_parameter.password"),
  };
  await use.approveSurgery(admin, surgeries.approved);

  const { reportScanId } = await use.stack(dana, { id: stackId });
  const [findingId] = await findingsOn("aws_security_group.web");
  const links: Record<string, string> = {};
  for (const subject of [{ kind: "scan", id: reportScanId }, { kind: "finding", id: findingId }, { kind: "findings" }])
    links[subject.kind] = (await use.createShare(dana, { subject })).url.split("/").at(-1);

  // The first release has neither.
  if (use.saveReviewSettings) await reviewAndHearEvents();
  const select = { id: true, address: true, field: true, status: true, state: true, firstSeenAt: true };
  const findings = await db().finding.findMany({ select, orderBy: { id: "asc" } });
  await closeRuntime();
  return { cookie, token, links, stackId, surgeries, findings };
}

async function reviewAndHearEvents() {
  const { id, name, config } = await db().repository.findFirstOrThrow();
  const hosted = { ...config, forge: { kind: "github", url: forge.url } };
  await use.saveRepository(SYSTEM, { id, name, config: hosted, secrets: { token: forge.token }, confirmed: true });
  await use.saveReviewSettings(SYSTEM, { id, enabled: true });
  await work("forge-poll");
  await work("request-review");
  await use.saveRepository(SYSTEM, { id, name, config, secrets: {}, confirmed: true });

  const account = await db().account.findFirstOrThrow();
  await db().account.update({
    where: { id: account.id },
    data: { config: { ...account.config, events: { queueUrl } } },
  });
  for (const MessageBody of [trailMessage(MOTO_ACCOUNT, "logs:PutRetentionPolicy", { logGroupName: "stale" }), "?"])
    await new SQSClient(cloud.config).send(new SendMessageCommand({ QueueUrl: queueUrl, MessageBody }));
  await work("index");
  const stop = (await load("events/sources/listener")).listenForEvents();
  const haveCome = async () => ((await db().lastEvent.count()) && (await db().malformedMessage.count())) || undefined;
  assert(await poll(haveCome, { longestWaitMs: 500, withinMs: 60_000 }).finally(stop), "The events did not come.");
}

try {
  Object.assign(process.env, cloud.env);
  await repository.git("checkout", "-q", "-b", "on-call");
  await repository.commit("Say who is on call", { "outputs.tf": 'output "on_call" {\n  value = "dana"\n}\n' });
  await repository.git("checkout", "-q", "main");
  await repository.git("bundle", "create", join(out, "repository.bundle"), "HEAD", "main");
  await forge.open({ title: "Say who is on call", branch: "on-call" });
  const calls = await cloud.record(() => applyAndDrift(cloud, checkout).then(useCommandLine));
  save("cloud.json.gz", JSON.stringify(calls));
  save("suture.yml", IMPORT_FILE);

  const onSqlite = { SUTURE_DATA_DIR: await tempFolder() };
  const SQLite = await useServer(onSqlite);
  for (const file of ["suture.db", "suture.db-wal"]) {
    const path = join(onSqlite.SUTURE_DATA_DIR, file);
    if (existsSync(path)) save(`${file}.gz`, readFileSync(path));
  }

  await cloud.replay(calls);
  const onPostgres = { SUTURE_DATA_DIR: await tempFolder(), DATABASE_URL: await postgres.createDatabase() };
  const PostgreSQL = await useServer(onPostgres);
  const dump = await runOrThrow(findPostgresProgram("pg_dump"), ["--inserts", "--no-owner", onPostgres.DATABASE_URL]);
  // Only psql reads its own commands, and an older server lacks some of the settings.
  save("postgresql.sql.gz", dump.replace(/^(\\(un)?restrict|SET \w+_timeout) .*\n/gm, ""));
  const backup = join(onPostgres.SUTURE_DATA_DIR, "backup");
  await suture(["backup", backup], onPostgres);
  save("backup.gz", readFileSync(backup));

  const facts = { madeAt: new Date(), secrets, repository: repository.path, SQLite, PostgreSQL };
  save("facts.json", `${JSON.stringify(facts, null, 2)}\n`);
  rmSync(join(out, "home/suture/stacks"), { recursive: true });
  cpSync(out, target, { recursive: true });
} finally {
  await closeRuntime();
  await Promise.all([cloud.stop(), postgres.stop(), forge.server.stop()]);
}
