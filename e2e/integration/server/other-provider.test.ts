/** The real PostgreSQL provider as "another provider", on real servers, with Terraform as the oracle. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import { exportConfiguration } from "../../../lib/server/configuration/export";
import { importConfiguration } from "../../../lib/server/configuration/import";
import * as use from "../../../lib/server/registry";
import { closeRuntime } from "../../../lib/server/runtime";
import { startPostgres, suture, tempFolder, tempRepository, terraformIn } from "../../support";
import { plannedArguments } from "../providers/observe";
import { addUser, everythingStored, openInstallation } from "./installation";
import { registerAll, scansToFinish } from "./onboard";
import { startWorkerProcess } from "./processes";

/** The rig's mirror files cyrilgdn/postgresql under this name, which is not allowed by default. */
const SOURCE = "hashicorp/postgresql";
const PASSWORDS = { reader: 'planted-re"ad${x}', writer: "planted-write", narrow: "planted-narrow" };
const [APP, BATCH, SALES] = ["postgresql_role.app", "postgresql_role.batch", "postgresql_schema.sales"];
const PATIENCE = { timeout: 120_000, interval: 100 };

const codeFor = (port: number) => `
provider "postgresql" {
  host     = "127.0.0.1"
  port     = ${port}
  username = "postgres"
  sslmode  = "disable"
}

resource "postgresql_role" "app" {
  name             = "app"
  connection_limit = 10
}

resource "postgresql_role" "batch" {
  name = "batch"
}

resource "postgresql_schema" "public" {
  name = "public"
}

resource "postgresql_schema" "sales" {
  name = "sales"
}
`;

let right, wrong, worker, repository, terraform, statePath, backendId, repositoryId, admin;
let ports: { right: number; wrong: number };

/** Everyone but the owner signs in with a password. */
async function startServer() {
  const server = await startPostgres();
  await server.query(`
    create role reader login superuser password '${PASSWORDS.reader}';
    alter role reader set default_transaction_read_only = on;
    create role writer login superuser password '${PASSWORDS.writer}';
    create role narrow login password '${PASSWORDS.narrow}';
    revoke select on pg_roles from public`);
  const [{ hba_file }] = await server.query("show hba_file");
  writeFileSync(hba_file, "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n");
  await server.query("select pg_reload_conf()");
  return server;
}

beforeAll(async () => {
  [right, wrong] = await Promise.all([startServer(), startServer()]);
  ports = { right: Number(new URL(right.url).port), wrong: Number(new URL(wrong.url).port) };
  const folder = await tempFolder();
  statePath = join(folder, "db.tfstate");
  const backend = `terraform {\n  backend "local" {\n    path = "${statePath}"\n  }\n}\n`;
  repository = await tempRepository({ "main.tf": codeFor(ports.right), "backend.tf": backend });
  terraform = terraformIn(repository.path);
  await terraform.init();
  await terraform.apply();
  await repository.commit("Lock the provider");

  const { env } = await openInstallation();
  worker = await startWorkerProcess({ ...env, SUTURE_LOG_LEVEL: "debug" });
  admin = await addUser("admin");
  ({ id: backendId } = await use.saveBackend(SYSTEM, { name: "states", config: { type: "local", folder } }));
  const config = { remote: { kind: "local" as const, path: repository.path }, branch: "main" };
  ({ id: repositoryId } = await use.saveRepository(SYSTEM, { name: "code", config }));
});

afterAll(async () => {
  await worker?.stop();
  await closeRuntime();
  await Promise.all([right?.stop(), wrong?.stop()]);
});

function accountAt(port: number, username = "reader", password = PASSWORDS[username]) {
  return {
    config: {
      cloud: "other" as const,
      source: SOURCE,
      read: { settings: { host: "127.0.0.1", port, username, sslmode: "disable" } },
      write: { settings: { username: "writer" } },
    },
    secrets: { read: { settings: { password } }, write: { settings: { password: PASSWORDS.writer } } },
  };
}

async function scanned(stackId: string) {
  const { id } = await use.queueScan(SYSTEM, { stackId });
  await scansToFinish();
  const { resources } = await use.scanReport(SYSTEM, { id });
  return Object.fromEntries(resources.map((resource) => [resource.address!, resource]));
}

type Scanned = Awaited<ReturnType<typeof scanned>>;
const problemsIn = (resources: Scanned) =>
  Object.fromEntries(
    Object.values(resources)
      .filter(({ status }) => status !== "in-sync")
      .map(({ address, status, changes }) => [
        address,
        status === "drift" ? changes.map(({ field }) => field) : [status],
      ]),
  );

/** In the same terms, what Terraform would do. */
const planned = async () => plannedArguments(await terraform.plan());

async function settled(id: string, ...waiting: string[]) {
  await vi.waitFor(async () => expect(waiting).not.toContain((await use.surgery(admin, { id })).status), PATIENCE);
  return use.surgery(admin, { id });
}

async function repair(kind: "revert" | "accept", address: string, field: string) {
  const { items } = await use.findings(SYSTEM, {});
  const finding = items.find((it) => it.state === "open" && it.address === address && it.field === field)!;
  const [{ id }] = (await use.planRepairs(admin, { kind, findingIds: [finding.id] })).items;
  const { hash, status, message } = await settled(id, "planning");
  expect(status, message!).toBe("draft");
  await use.requestSurgery(admin, { id, hash: hash! });
  await use.approveSurgery(admin, { id, hash: hash! });
  const done = await settled(id, "requested", "approved", "running");
  await scansToFinish();
  return done;
}

function expectUnchecked(resources: Scanned, reason: RegExp, addresses = [APP, BATCH, SALES]) {
  for (const address of addresses)
    expect(resources[address]).toMatchObject({ status: "unchecked", reason: expect.stringMatching(reason) });
}

test("on the command line, a server that has only what every server has is not believed", async () => {
  async function scannedAt(port: number) {
    const backend = readFileSync(join(repository.path, "backend.tf"), "utf8");
    const folder = await tempFolder({ "main.tf": codeFor(port), "backend.tf": backend });
    const { stdout } = await suture(["scan", folder, "--json", "--allow-provider", SOURCE]);
    return Object.fromEntries(JSON.parse(stdout).resources.map((resource) => [resource.address, resource]));
  }
  expectUnchecked(await scannedAt(ports.wrong), /nothing shows that the provider postgresql looked in the right/);

  await right.query("alter role batch rename to away");
  const scanned = await scannedAt(ports.right).finally(() => right.query("alter role away rename to batch"));
  expect(problemsIn(scanned)).toEqual({ [BATCH]: ["missing"] });
});

test("from discovery to removal", { timeout: 400_000 }, async () => {
  // With no account, Discovery names the provider, and a scan says what is lacking.
  const [{ id: stackId, providers }] = Object.values(await registerAll(backendId, repositoryId, false));
  expect(providers).toEqual([{ key: "postgresql", cloud: "other", source: SOURCE, resources: 4 }]);
  expectUnchecked(await scanned(stackId), /no account for the provider hashicorp\/postgresql/);

  // The allowed list holds.
  expect(await use.describeProvider(SYSTEM, { source: SOURCE })).toEqual({ source: SOURCE });
  await expect(use.testAccount(SYSTEM, accountAt(ports.right))).rejects.toThrow("not allowed to run");
  await use.saveAllowedProviders(SYSTEM, { allowed: [SOURCE] });
  const { provider } = await use.describeProvider(SYSTEM, { source: `registry.terraform.io/${SOURCE}` });
  const field = (name: string) => provider!.fields.find((it) => it.name === name);
  expect(field("host")).toMatchObject({ isPlace: true, description: expect.stringContaining("server address") });
  expect(field("password")).toMatchObject({ isSecret: true });
  expect(field("clientcert")).toMatchObject({
    kind: "block",
    fields: expect.arrayContaining([expect.objectContaining({ name: "key", isSecret: true, isRequired: true })]),
  });

  // The provider connects lazily, so only a scan shows that a password is wrong.
  const save = (account: object, id?: string) => use.saveAccount(SYSTEM, { id, name: "Orders", ...account } as any);
  const { id, cloudId } = await save(accountAt(ports.right, "reader", "planted-wrong"));
  expect(cloudId).toBe("postgresql.orders");
  expectUnchecked(await scanned(stackId), /password authentication failed/);
  await save(accountAt(ports.right, "narrow"), id);
  expectUnchecked(await scanned(stackId), /permission denied/, [APP, BATCH]);

  // The block does not fit the wrong server. Chosen all the same, its "gone" proves nothing.
  await save(accountAt(ports.wrong), id);
  expectUnchecked(await scanned(stackId), /No account of hashicorp\/postgresql has the port/);
  const choose = (providers: object) => use.updateStack(SYSTEM, { id: stackId, settings: { providers } });
  await choose({ postgresql: { accountId: id } });
  expectUnchecked(await scanned(stackId), /not found, but nothing shows that postgresql.orders is its account/);
  expect((await use.findings(SYSTEM, { stack: stackId })).items).toEqual([]);
  await choose({});

  // Of two accounts, the block picks one. A password given among the plain settings is stored as a secret.
  const { config, secrets } = accountAt(ports.right);
  Object.assign(config.read.settings, secrets.read.settings);
  await save({ config }, id);
  await use.saveAccount(SYSTEM, { name: "Other", ...accountAt(ports.wrong) });
  expect(problemsIn(await scanned(stackId))).toEqual({});

  await right.query("alter role app connection limit 99 createdb; drop role batch");
  const drifted = await scanned(stackId);
  expect(problemsIn(drifted)).toEqual({ [APP]: ["connection_limit", "create_database"], [BATCH]: ["missing"] });
  expect(problemsIn(drifted)).toEqual(await planned());
  expect(drifted[APP].changes[0]).toMatchObject({ declared: 10, live: 99 });
  expect((await use.tree(SYSTEM, {})).items).toMatchObject([{ label: "Orders", counts: { drift: 1, missing: 1 } }]);
  expect((await use.findings(SYSTEM, { account: [cloudId!] })).total).toBe(3);

  // The reader's sessions cannot write, so these ran as the writer.
  const stateBefore = readFileSync(statePath, "utf8");
  expect(await repair("revert", APP, "connection_limit")).toMatchObject({ status: "succeeded" });
  expect(await planned()).toEqual({ [APP]: ["create_database"], [BATCH]: ["missing"] });
  expect(readFileSync(statePath, "utf8")).toBe(stateBefore);
  const accepted = await repair("accept", APP, "create_database");
  expect(accepted).toMatchObject({ status: "succeeded" });
  await repository.git("merge", "--ff-only", accepted.branch!);
  expect(await planned()).toEqual({ [BATCH]: ["missing"] });

  // A deep scan and a saved plan get the account's settings in place of the block's, whose user can no longer sign in.
  const text = readFileSync(join(repository.path, "main.tf"), "utf8");
  const blocked = 'username = "nobody"\n  clientcert {\n    cert = "absent"\n    key  = "absent"\n  }';
  await repository.commit("Change the user", { "main.tf": text.replace('username = "postgres"', blocked) });
  await use.updateStack(SYSTEM, { id: stackId, settings: { depth: "deep" } });
  expect(problemsIn(await scanned(stackId))).toEqual({ [BATCH]: ["missing"] });
  const recreated = await repair("revert", BATCH, "");
  expect(recreated.status, recreated.message!).toBe("succeeded");
  await use.saveAllowedProviders(SYSTEM, { allowed: [] });
  const withheld = await use.queueScan(SYSTEM, { stackId });
  await scansToFinish();
  expect((await use.scan(SYSTEM, withheld)).error).toMatch(/got no settings from Suture.*not allowed to run/);
  await use.saveAllowedProviders(SYSTEM, { allowed: [SOURCE] });
  await use.updateStack(SYSTEM, { id: stackId, settings: { depth: "full" } });
  await repository.commit("Change the user back", { "main.tf": text });
  expect(await planned()).toEqual({});

  // The account has found these before, so it is believed when it finds none.
  await right.query("drop schema sales; drop role app; drop role batch");
  expect(problemsIn(await scanned(stackId))).toEqual({
    [APP]: ["missing"],
    [BATCH]: ["missing"],
    [SALES]: ["missing"],
  });

  const exported = await exportConfiguration();
  const load = (text: string, secret = "") =>
    importConfiguration(SYSTEM, { name: "suture.yml", text, readSecret: () => secret });
  expect((await load(exported)).filter(({ outcome }) => outcome !== "unchanged")).toEqual([]);
  const shown = JSON.stringify(await use.accounts(SYSTEM, {}));
  expect(shown).toContain('"storedSecrets":["read.settings.password","write.settings.password"]');
  expect((await everythingStored()) + worker.output() + exported + shown).not.toContain("planted");

  expect(await use.removalEffects(SYSTEM, { kind: "account", id })).toContainEqual(
    expect.objectContaining({ outcome: "affected", stacks: [expect.objectContaining({ id: stackId })] }),
  );
  await use.removeAccount(SYSTEM, { id });
  expectUnchecked(await scanned(stackId), /No account of hashicorp\/postgresql has the port/);
  expect((await use.findings(SYSTEM, { stack: stackId })).total).toBe(3);

  // A file brings it back, but not with a secret in clear text or a setting that the provider lacks.
  const fileWith = (more: string) => `version: 1
accounts:
  - name: Orders
    cloud: other
    source: ${SOURCE}
    read:
      settings: { host: 127.0.0.1, port: ${ports.right}, username: reader, sslmode: disable, ${more} }
    secrets: { read: { settings: { password: { env: PASSWORD } } } }
`;
  await expect(load(fileWith("password: x"), "x")).rejects.toThrow("suture.yml:7: password is a secret");
  await expect(load(fileWith("hots: x"), "x")).rejects.toThrow("suture.yml:7: hots is not a setting");
  expect(await load(fileWith(""), PASSWORDS.reader)).toMatchObject([{ name: "Orders", outcome: "added" }]);
  await right.query("create schema sales");
  expect((await scanned(stackId))[SALES]).toMatchObject({ status: "in-sync", account: cloudId });
});
