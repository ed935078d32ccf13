import { readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { run, runOrThrow, sealedEnvironment, tempFolder, terraformIn } from "../../support";
import { createFirstAdmin } from "../server/http";
import { startFirstTime } from "../server/processes";

let project: string;
let bin: string;

beforeAll(async () => {
  project = await tempFolder({
    "package.json": '{ "private": true }',
    "infra/main.tf": 'resource "terraform_data" "a" {}\n',
  });
  await runOrThrow("npm", ["pack", "--ignore-scripts", "--loglevel=error", "--pack-destination", project]);
  const tarball = readdirSync(project).find((name) => name.endsWith(".tgz"))!;
  await runOrThrow(
    "npm",
    ["install", "--prefer-offline", "--ignore-scripts", "--no-audit", "--loglevel=error", `./${tarball}`],
    { cwd: project },
  );
  bin = join(project, "node_modules/.bin/suture");
}, 900_000);

test("the installed command scans", async () => {
  const env = sealedEnvironment();
  await terraformIn(join(project, "infra")).apply();
  const { stdout } = await run(bin, ["scan", "infra", "--json"], { cwd: project, env });
  expect(JSON.parse(stdout).resources).toMatchObject([{ address: "terraform_data.a", status: "in-sync" }]);
});

test("the installed command serves the dashboard, its assets and the editor, with a worker", async () => {
  const server = await startFirstTime(["--data-dir", await tempFolder()], {}, bin);
  onTestFinished(async () => void (await server.stop()));
  const cookie = await createFirstAdmin(server);
  const page = await (await fetch(server.url, { headers: { cookie } })).text();
  expect(page).toContain("No stacks yet");
  for (const path of [
    /\/_next\/static\/[^"]+\.css/.exec(page)![0],
    "/monaco/vs/loader.js",
    "/icon.svg",
    "/api/health",
  ]) {
    expect((await fetch(server.url + path)).status, path).toBe(200);
  }
  await expect.poll(server.output, { timeout: 60_000 }).toContain("worker started");
});

test("the installed library loads", async () => {
  const script = `import { Stack } from "suture-drift/stack"; console.log(JSON.stringify(await new (class Shop extends Stack {})().diff()));`;
  const output = await runOrThrow(process.execPath, ["--input-type=module", "-e", script], {
    cwd: project,
    env: sealedEnvironment(),
  });
  expect(JSON.parse(output)).toMatchObject({ stackName: "Shop", hasDrift: false, resources: [] });
});
