/** The three ways in which the server gets a report without sweeping. */
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { everywhere, SYSTEM } from "../../../lib/server/access/roles";
import { handleRest } from "../../../lib/server/http/rest";
import * as use from "../../../lib/server/registry";
import * as rig from "../../support";
import { addUser, everythingStored, onPostgres } from "../server/installation";
import { drifted, reportOf } from "../server/reports";
import { registerStack, scanForFindings } from "./installation";

const PASSWORD = "planted-hunter2-password";
const code = (size: string) => `variable "password" { sensitive = true }
resource "terraform_data" "sized" {\n  input = "${size}"\n}
resource "terraform_data" "secret" {\n  input = var.password\n}\n`;

let repository: rig.Repository;
let plan: object;
let planFile: string;
let url: string;

const server = createServer(async (request, response) => {
  const { method, headers } = request;
  const reply = await handleRest(
    new Request(url + request.url, { method, headers: headers as any, body: await buffer(request) }),
  );
  response.writeHead(reply.status).end(await reply.text());
});

beforeAll(async () => {
  vi.stubEnv("PATH", rig.sealedEnvironment().PATH);
  repository = await rig.tempRepository({ "main.tf": code("small") });
  await rig.terraformIn(repository.path).apply("-var", `password=${PASSWORD}`);
  await repository.commit("Grow it", { "main.tf": code("large") });
  plan = (await rig.terraformIn(repository.path).plan("-var", `password=${PASSWORD}-2`)) as object;
  planFile = join(await rig.tempFolder({ "plan.json": JSON.stringify(plan) }), "plan.json");
  url = (await rig.onLoopback(server)).url;
});
afterAll(() => void server.close());

const register = () =>
  registerStack({
    backend: { config: { type: "local", folder: repository.path } },
    location: { type: "local", workspace: "default", path: join(repository.path, "terraform.tfstate") },
    repository: repository.path,
  });
const newToken = async (grants = everywhere("operator")) =>
  (await use.createApiToken(await addUser("admin"), { name: "ci", grants })).token;
const post = (path: string, token: string, body: unknown) =>
  fetch(`${url}/api/v1${path}`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}` },
    body: JSON.stringify(body),
  });

async function expectFindings() {
  expect(await everythingStored()).not.toContain(PASSWORD);
  const items = await scanForFindings();
  expect(items.map(({ address }) => address).sort()).toEqual(["terraform_data.secret", "terraform_data.sized"]);
  expect(items.find(({ address }) => address.endsWith("sized"))).toMatchObject({
    cause: "unapplied",
    author: "Platform team",
  });
  expect(await everythingStored()).not.toContain(PASSWORD);
}

onPostgres("a report without a sweep", () => {
  test("a stack with deep scan on is planned by the worker, with its stored variables", async () => {
    const id = await register();
    await use.updateStack(SYSTEM, {
      id,
      settings: { deepScan: true, binary: "tofu" },
      variables: `password = "${PASSWORD}-2"`,
    });
    await use.queueScan(SYSTEM, { stackId: id });
    await expectFindings();
  });

  test("a plan posted by CI becomes the stack's scan, and anything else is refused", async () => {
    const [path, token] = [`/stacks/${await register()}/plans`, await newToken()];
    expect((await post(path, token, { resources: [] })).status).toBe(400);
    expect((await post(`${path}?commit=${await repository.git("rev-parse", "HEAD")}`, token, plan)).status).toBe(202);
    await expectFindings();
  });

  test("a pushed report appears as a stack of its own", async () => {
    const env = { SUTURE_URL: url, SUTURE_TOKEN: await newToken() };
    const pushed = await rig.suture(["scan", repository.path, "--plan", planFile, "--name", "from-ci", "--push"], {
      env,
    });
    expect(pushed).toMatchObject({ code: 2, stderr: expect.stringContaining("Sent the report") });
    await expectFindings();
    expect((await use.stacks(SYSTEM, {})).items).toMatchObject([{ name: "from-ci", kind: "pushed", health: "ok" }]);
  });

  test("a report under a registered name feeds that stack with its ignore rules, unless it is of another state", async () => {
    const [id, token] = [await register(), await newToken()];
    const state = { lineage: "first", serial: 1, terraformVersion: "1.9.0" };
    const rule = { address: "*", field: "ami", reason: "Patched", coversCritical: false, file: ".suture.yml", line: 2 };
    const push = (more: object, by = token) => {
      const report = { ...reportOf([drifted("aws_instance.web", "ami")]), startedAt: new Date().toISOString() };
      return post("/reports", by, { report: { ...report, state, ...more } });
    };
    const rules = async () => (await use.ignoreRules(SYSTEM, {})).items;
    for (let time = 0; time < 2; time++) {
      expect(await (await push({ ignoreRules: [rule] })).json()).toMatchObject({ stackId: id });
      expect(await scanForFindings()).toEqual([]);
      expect(await rules()).toMatchObject([{ stackId: id, createdBy: ".suture.yml", findings: 1 }]);
    }
    await expect(use.removeIgnoreRule(SYSTEM, (await rules())[0]!)).rejects.toThrow("Remove it there");

    await push({});
    expect(await scanForFindings()).toMatchObject([{ field: "ami", state: "open" }]);
    expect(await rules()).toEqual([]);
    expect((await push({ state: { ...state, lineage: "other" }, resources: [] })).status).toBe(409);
    const limited = await newToken([{ role: "operator", accounts: [], labels: ["env=dev"] }]);
    expect((await push({ resources: [] }, limited)).status).toBe(404);
  });

  test("a report of the first release is taken, masked again, and only within the token's accounts", async () => {
    const report = JSON.parse(await readFile("lib/report/fixtures/report-v1.json", "utf8"));
    const changed = report.resources.find(({ changes }: any) => changes.length > 0);
    changed.changes.push({ field: "master_password", declared: "a", state: "a", live: PASSWORD, cause: "cloud" });
    const scoped = (account: string) => newToken([{ role: "operator", accounts: [account], labels: [] }]);
    expect((await post("/reports", await scoped("999999999999"), { report })).status).toBe(403);
    const token = await scoped(changed.account);
    expect((await post("/reports", token, { report: { ...report, resources: [changed, changed] } })).status).toBe(400);
    expect((await post("/reports", token, { report })).status).toBe(202);
    expect(await scanForFindings()).toHaveLength(5);
    expect(await everythingStored()).not.toContain(PASSWORD);
  });
});
