import { symlink } from "node:fs/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import { importConfiguration } from "../../../lib/server/configuration/import";
import { backendOf } from "../../../lib/server/connections/stored";
import { dispatch } from "../../../lib/server/dispatch";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { vault } from "../../../lib/server/surgeries/stored-plan";
import { type Moto, MOTO_ACCOUNT, startMoto, tempFolder, tempRepository } from "../../support";
import { accountAt, bucketAt, KEY } from "./accounts";
import { addUser, onPostgres } from "./installation";
import { addStack, drifted, scanFinding } from "./reports";

const web = { ...drifted("aws_instance.web", "ami"), account: MOTO_ACCOUNT };
const effects = async (kind: "account" | "backend" | "repository" | "stack", id: string) =>
  (await use.removalEffects(SYSTEM, { kind, id })).map(({ outcome, text, stacks }) =>
    [`${outcome}:`, text, ...stacks.map(({ name }) => name)].join(" "),
  );
const refusal = async (name: string, input: object) => ((await dispatch("action", name, SYSTEM, input)) as any).error;
const bucket = (name: string, endpoint = "http://127.0.0.1:1") => ({
  ...bucketAt(endpoint, "states"),
  name,
  verify: false,
});

let moto: Moto;
beforeAll(async () => void (moto = await startMoto()));
afterAll(() => moto.stop());

onPostgres("connections and what depends on them", () => {
  test("removing an account is announced, and adding it back mends the stacks that chose it", async () => {
    const account = await use.saveAccount(SYSTEM, accountAt(moto.url));
    const [chooser, automatic] = [await addStack("chooser"), await addStack("automatic"), await addStack("elsewhere")];
    await scanFinding(automatic, [web]);
    await use.updateStack(SYSTEM, {
      id: chooser,
      settings: { providers: { aws: { accountId: account.id, region: "eu-west-1" } } },
    });
    await use.watchUnmanaged(SYSTEM, { ...account, depth: "quick" });
    expect(await effects("account", account.id)).toEqual([
      "deleted: Its settings and stored credentials.",
      "deleted: Its list of unmanaged resources and their baseline, with 1 scan: unmanaged/production",
      expect.stringMatching(/^affected: .*unchecked.*: automatic chooser$/),
    ]);

    await use.removeAccount(SYSTEM, account);
    expect((await use.stack(SYSTEM, { id: chooser })).removedAccounts).toEqual({ [account.id]: "production" });
    const again = await use.saveAccount(SYSTEM, { ...accountAt(moto.url), name: "renamed" });
    const { settings, removedAccounts } = await use.stack(SYSTEM, { id: chooser });
    expect([settings.providers, removedAccounts]).toEqual([{ aws: { accountId: again.id, region: "eu-west-1" } }, {}]);
  });

  test("another account under the old name is not given to those stacks, and an edit to its id asks first", async () => {
    const account = await use.saveAccount(SYSTEM, accountAt(moto.url));
    const id = await addStack("app");
    await use.updateStack(SYSTEM, { id, settings: { providers: { aws: { accountId: account.id } } } });
    await db().account.updateMany({ data: { cloudId: "999999999999" } });
    const edit = { ...accountAt(moto.url), id: account.id };
    expect((await refusal("saveAccount", edit)).consequences).toEqual([
      `These credentials belong to ${MOTO_ACCOUNT}, and production is 999999999999.`,
      "The resources of app would go unchecked.",
      expect.any(String),
    ]);

    await use.removeAccount(SYSTEM, account);
    await use.saveAccount(SYSTEM, accountAt(moto.url));
    expect((await use.stack(SYSTEM, { id })).removedAccounts).toEqual({ [account.id]: "production" });
  });

  test("surgeries and state backups outlive their stack, for those who could see it", async () => {
    const stackId = await addStack("app", "env=prod");
    await scanFinding(stackId, [web]);
    const surgeryIn = async (status: string) => {
      const { id } = await use.planSurgery(SYSTEM, { stackId, kind: "excise", targets: [{ target: web.address! }] });
      await db().surgery.update({ where: { id }, data: { status } });
      return { id };
    };
    const [done, asked, draft] = [await surgeryIn("running"), await surgeryIn("requested"), await surgeryIn("draft")];
    await vault.put(done.id, "state", Buffer.from("the state before"));
    expect((await effects("stack", stackId))[0]).toMatch(/^blocks: A surgery is under way/);
    await expect(use.removeStack(SYSTEM, { id: stackId })).rejects.toThrow("under way");

    await db().surgery.update({ where: done, data: { status: "succeeded" } });
    expect(await effects("stack", stackId)).toEqual([
      "deleted: Its settings.",
      "deleted: 1 scan and 1 finding.",
      "deleted: 1 draft plan.",
      "affected: 1 request for approval will be withdrawn.",
      "kept: 2 surgeries and 1 state backup, under Surgeries.",
      "kept: Audit entries and shared links.",
    ]);
    await use.removeStack(SYSTEM, { id: stackId });

    const limited = (labels: string[], accounts: string[]) => addUser([{ role: "approver", labels, accounts }]);
    for (const insider of [await limited(["env=prod"], []), await limited([], [MOTO_ACCOUNT])]) {
      expect((await use.surgeries(insider, {})).total).toBe(2);
      expect(await use.surgery(insider, done)).toMatchObject({
        stackName: "app",
        stackRemoved: true,
        can: { downloadBackup: false, undo: false },
      });
    }
    for (const outsider of [await limited(["env=dev"], []), await limited([], ["222222222222"])]) {
      expect((await use.surgeries(outsider, {})).total).toBe(0);
      await expect(use.surgery(outsider, done)).rejects.toThrow("does not exist");
    }
    expect((await use.surgery(SYSTEM, asked)).status).toBe("withdrawn");
    await expect(use.surgery(SYSTEM, draft)).rejects.toThrow("does not exist");
    await expect(use.planAgain(SYSTEM, asked)).rejects.toThrow("app was removed");
    expect((await use.downloadStateBackup(SYSTEM, done)).body).toBe("the state before");
  });

  test("a repository says what blocks its removal and what goes with it, and asks before it changes a stack's code", async () => {
    const repository = await tempRepository({ "main.tf": "" });
    await repository.git("branch", "next");
    const at = (branch: string) => ({
      name: "infra",
      config: { remote: { kind: "local" as const, path: repository.path }, branch },
    });
    expect((await refusal("testRepository", at("20261225"))).fields).toEqual([
      { path: "config.branch", message: expect.stringContaining('no branch or tag "20261225"') },
    ]);
    const { id } = await use.saveRepository(SYSTEM, at("main"));
    const stack = await addStack("app");
    await use.updateStack(SYSTEM, { id: stack, repositoryId: id });
    await use.auditRepository(SYSTEM, { id });
    expect((await refusal("saveRepository", { ...at("next"), id })).consequences).toEqual([
      expect.stringContaining("app would be compared with the branch next"),
    ]);
    expect((await effects("repository", id))[0]).toMatch(/^blocks: .* app$/);

    await use.updateStack(SYSTEM, { id: stack, repositoryId: null });
    expect(await effects("repository", id)).toEqual([
      expect.any(String),
      expect.stringMatching(/^deleted: Its pipeline audit, with 1 scan/),
    ]);
  });

  test("an edit that takes a backend away from its states asks first, in a form and in an import", async () => {
    const { id } = await use.saveBackend(SYSTEM, bucket("states"));
    await use.addStack(SYSTEM, { name: "app", backend: "states", state: "app.tfstate" });
    const moved = { ...bucket("states"), id, config: { ...bucket("").config, bucket: "other" } };
    const warning = "s3://other/ does not hold the state of app, whose scans would fail.";
    expect(await refusal("saveBackend", moved)).toMatchObject({ code: "conflict", consequences: [warning] });
    expect((await refusal("saveBackend", { ...bucket("states", "http://127.0.0.1:2"), id })).message).toContain(
      "another server",
    );
    const text = "version: 1\nbackends:\n  - { name: states, type: s3, bucket: other, region: us-east-1 }\n";
    expect(
      await importConfiguration(SYSTEM, { name: "a.yml", text, readSecret: () => undefined, dryRun: true }),
    ).toMatchObject([{ warnings: [warning] }]);
    expect((await effects("backend", id))[0]).toMatch(/^blocks: .* app$/);

    await use.saveBackend(SYSTEM, { ...bucket("renamed"), id });
    await use.saveBackend(SYSTEM, { ...moved, confirmed: true });
    expect(await use.backends(SYSTEM, {})).toMatchObject([{ config: { bucket: "other" } }]);
  });

  test("one state is registered once, whichever backend reaches it", async () => {
    const [folder, elsewhere] = [await tempFolder({ "a.tfstate": "{}" }), await tempFolder()];
    await symlink(folder, `${elsewhere}/link`);
    for (const [name, path] of Object.entries({ folder, link: `${elsewhere}/link` }))
      await use.saveBackend(SYSTEM, { name, verify: false, config: { type: "local", folder: path } });
    for (const backend of [
      bucket("one"),
      bucket("two", "http://localhost:1/"),
      bucket("other server", "http://127.0.0.1:2"),
    ])
      await use.saveBackend(SYSTEM, backend);

    const add = (backend: string) => use.addStack(SYSTEM, { name: backend, backend, state: "a.tfstate" });
    for (const backend of ["folder", "one", "other server"]) await add(backend);
    await expect(add("link")).rejects.toThrow("already registered, as folder");
    await expect(add("two")).rejects.toThrow("already registered, as one");
    const text = "version: 1\nstacks:\n  - { name: twin, backend: two, state: a.tfstate }\n";
    await expect(importConfiguration(SYSTEM, { name: "a.yml", text, readSecret: () => undefined })).rejects.toThrow(
      "a.yml:3: twin has the state of one",
    );
  });

  test("an import cannot start a search for unmanaged resources in a cluster", async () => {
    const account = "{ name: prod, cloud: kubernetes, read: { method: kubeconfig }, unmanaged: true }";
    const text = `version: 1\naccounts:\n  - ${account}\n`;
    await expect(importConfiguration(SYSTEM, { name: "a.yml", text, readSecret: () => undefined })).rejects.toThrow(
      "a.yml:3: Suture does not list the objects of a cluster.",
    );
  });

  test("a failure names the credentials at fault, and a pasted key loses its spaces in every form", async () => {
    const { secrets, config } = accountAt(moto.url);
    for (const [access, purpose] of [
      ["read", "scans"],
      ["write", "reverts"],
    ] as const) {
      expect((await refusal("testAccount", { config, secrets: { ...secrets, [access]: {} } })).fields).toEqual([
        { path: `config.${access}`, message: expect.stringContaining(`The credentials for ${purpose} failed.`) },
      ]);
    }
    await use.saveBackend(SYSTEM, {
      ...bucket("states"),
      secrets: { secretAccessKey: ` ${KEY} \n`, passphrase: "kept " },
    });
    expect(backendOf(await db().backend.findFirstOrThrow()).secrets).toEqual({
      secretAccessKey: KEY,
      passphrase: "kept ",
    });
  });

  test("a refusal gives each field's path as data, and a message with no path in it", async () => {
    const stacks = [
      { name: "", backendId: "a", location: { type: "local", workspace: "default", path: "/a" }, labels: ["prod"] },
    ];
    expect(await refusal("registerStacks", { stacks })).toEqual({
      code: "invalid",
      message: "Name: Give it a name. Labels: Write a label as key=value, such as env=prod.",
      fields: [
        { path: "stacks.0.name", message: "Give it a name." },
        { path: "stacks.0.labels.0", message: "Write a label as key=value, such as env=prod." },
      ],
    });
    expect(await dispatch("query", "findings", SYSTEM, { severity: ["grave"] })).toMatchObject({
      error: { message: "Severity: Choose one of low, medium, high, critical." },
    });
    expect((await refusal("updateStack", { id: await addStack("app"), settings: { approvals: 11 } })).fields).toEqual([
      { path: "settings.approvals", message: "Enter at most 10." },
    ]);
  });
});
