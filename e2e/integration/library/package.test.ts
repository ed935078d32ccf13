import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { packageRoot } from "../../../lib/base/package-root";
import * as use from "../../../lib/server/registry";
import { closeRuntime } from "../../../lib/server/runtime";
import { scanJob } from "../../../lib/server/scans/job";
import { pushedRunner } from "../../../lib/server/scans/pushed-report";
import { onLoopback, suture, tempFolder } from "../../support";
import { addUser, openInstallation, runDue } from "../server/installation";
import { EXAMPLES, projectWith, runNode } from "./project";

/** The manual's flag service, and a Suture server that keeps what is pushed to it. */
let pushed = "";
const server = createServer(async (request, response) => {
  if (request.method === "POST") pushed = Buffer.concat(await request.toArray()).toString();
  response.end('{ "rollout": 100 }');
});
const { url, stop } = await onLoopback(server);
afterAll(stop);

test("the manual's examples compile strictly against the package's declarations", async () => {
  const mistakes = `import { DO, type ResourceDiff, type ResourceStatus, type StackDiff } from "suture-drift/stack";
// @ts-expect-error A count is a number.
DO.Database("orders").engine("pg").nodes("two");
// @ts-expect-error An app has no size.
DO.App("front").size("small");
export const statusOf = (diff: StackDiff): ResourceStatus[] => diff.resources.map((it: ResourceDiff) => it.status);
`;
  const types = { types: ["node"], typeRoots: [join(packageRoot(), "node_modules", "@types")], lib: ["es2022"] };
  const compilerOptions = {
    ...types,
    strict: true,
    module: "nodenext",
    target: "es2022",
    noEmit: true,
    noImplicitOverride: true,
    skipLibCheck: true,
  };
  const project = await projectWith({
    ...EXAMPLES,
    "mistakes.ts": mistakes,
    "tsconfig.json": JSON.stringify({ compilerOptions }),
  });
  expect(Object.keys(EXAMPLES)).toEqual(["shop.ts", "check.ts", "mail.ts", "flags.ts"]);
  expect(await runNode([join(packageRoot(), "node_modules", "typescript", "bin", "tsc")], project.path)).toMatchObject({
    code: 0,
    stdout: "",
  });
});

test("a kind of the user's own is traced to its call and commit, and pushed without the file's secrets", async () => {
  const text = `${EXAMPLES["flags.ts"]}\nconst key = "hunter2";\nconsole.log("Loaded", key.length);\n`;
  const project = await projectWith({ "infra/flags.ts": text.replace("rollout(50)", "rollout(10)") });
  const commit = await project.commit("Roll the checkout out to half", { "infra/flags.ts": text });
  const env = { FLAGS_URL: url, SUTURE_TOKEN: "token" };
  const { code, stdout, stderr } = await suture(["scan", "infra/flags.ts", "--json", "--push", url], {
    cwd: project.path,
    env,
  });

  const line = text.split("\n").findIndex((it) => it.includes("new Flag(")) + 1;
  const change = { field: "rollout", declared: 50, live: 100, source: { file: "infra/flags.ts", line, commit } };
  expect(code).toBe(2);
  expect(JSON.parse(stdout)).toMatchObject({
    stackName: "Flags",
    mode: "library",
    resources: [{ address: "checkout", source: { line }, changes: [change] }],
  });
  expect(stderr).toContain("Loaded 7");
  expect(pushed).not.toContain("hunter2");

  await openInstallation();
  onTestFinished(closeRuntime);
  const admin = await addUser("admin");
  await use.pushReport(admin, JSON.parse(pushed));
  await runDue(scanJob({ pushed: pushedRunner }));
  const { items } = await use.findings(admin, {});
  expect(items).toMatchObject([{ stackName: "Flags", address: "checkout", field: "rollout" }]);
  const { inspection } = await use.finding(admin, { id: items[0].id });
  expect(inspection.files[0].text.split("\n")[line - 1]).toContain(".rollout(50)");
});

test("a stack that is only used, in a folder without the package or git, is scanned, and a timer holds nothing up", async () => {
  const text =
    `\uFEFF${EXAMPLES["flags.ts"]!.replace("export class", "class")}await Stack.from(Flags).diff();\nsetInterval(() => {}, 1000);\n`.replaceAll(
      "\n",
      "\r\n",
    );
  const folder = await tempFolder({ "my flags (é)/flags.ts": text });
  const { code, stdout } = await suture(["scan", join(folder, "my flags (é)/flags.ts")], { env: { FLAGS_URL: url } });
  expect(code).toBe(2);
  expect(stdout).toMatch(/rollout: 50 → 100.*\n.*flags\.ts:\d+/);
});

test.each([
  ["export class {", /^Error: shop\.ts:1: /],
  ['import "./gone";', /^Error: shop\.ts:1: Could not resolve/],
  ['throw new Error("No settings");', /shop\.ts failed while it was loaded: No settings/],
  ["export const nothing = 1;", /has no stack/],
])("the file %j is refused with the reason", async (text, message) => {
  expect(await suture(["scan", "shop.ts"], { cwd: await tempFolder({ "shop.ts": text }) })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(message),
  });
});

test("without credentials, each resource is unchecked and names the variable to set", async () => {
  const { code, stdout } = await suture(["scan", "shop.ts"], {
    cwd: await tempFolder({ "shop.ts": EXAMPLES["shop.ts"]! }),
    env: { DIGITALOCEAN_API_URL: url },
  });
  expect(code).toBe(1);
  expect(stdout).toMatch(/DIGITALOCEAN_TOKEN[^]*PROXMOX_VE_ENDPOINT[^]*3 unchecked/);
});
