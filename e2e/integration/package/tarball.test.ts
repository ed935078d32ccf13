/** Installs Suture outside the checkout: from its tarball, or with `npm run test:git-install` from the last commit. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { packageRoot } from "../../../lib/base/package-root";
import { MOTO_ACCOUNT, run, runOrThrow, sealedEnvironment, startMoto, tempFolder } from "../../support";
import { createFirstAdmin } from "../server/http";
import { startFirstTime } from "../server/processes";

// A quick scan cannot read this type, so only the provider can find its drift.
const BUS = { id: "orders", name: "orders", arn: `arn:aws:events:us-east-1:${MOTO_ACCOUNT}:event-bus/orders` };
const STACK = {
  "infra/main.tf": 'resource "aws_cloudwatch_event_bus" "orders" {\n  name = "orders"\n  tags = { Team = "shop" }\n}\n',
  "infra/terraform.tfstate": JSON.stringify({
    version: 4,
    terraform_version: "1.11.0",
    serial: 1,
    lineage: "a",
    resources: [
      {
        mode: "managed",
        type: "aws_cloudwatch_event_bus",
        name: "orders",
        provider: 'provider["registry.terraform.io/hashicorp/aws"]',
        instances: [{ schema_version: 0, attributes: { ...BUS, tags: { Team: "shop" }, tags_all: { Team: "shop" } } }],
      },
    ],
  }),
};

let project: string;
let bin: string;

async function fromTarball() {
  await runOrThrow("npm", ["pack", "--ignore-scripts", "--loglevel=error", "--pack-destination", project]);
  return ["--ignore-scripts", `./${readdirSync(project).find((name) => name.endsWith(".tgz"))}`];
}

async function fromGit() {
  const commit = await runOrThrow("git", ["rev-parse", "HEAD"]);
  return [`git+${pathToFileURL(packageRoot())}#${commit.trim()}`];
}

beforeAll(async () => {
  project = await tempFolder({ "package.json": '{ "private": true }', ...STACK });
  const source = await (process.env.SUTURE_TEST_INSTALL === "git" ? fromGit() : fromTarball());
  // Naming any existing file stops Prisma's install script from downloading an engine that Suture does not use.
  const env = { ...process.env, NODE_ENV: "", PRISMA_SCHEMA_ENGINE_BINARY: process.execPath };
  await runOrThrow("npm", ["install", "--prefer-offline", "--no-audit", "--loglevel=error", ...source], {
    cwd: project,
    env,
  });
  bin = join(project, "node_modules/.bin/suture");
}, 900_000);

test("the installed command makes a full scan, and serves the dashboard that shows it", async () => {
  const env = { SUTURE_DATA_DIR: await tempFolder() };
  const [server, moto] = await Promise.all([startFirstTime([], env, bin), startMoto()]);
  onTestFinished(async () => void (await Promise.all([server.stop(), moto.stop()])));
  const cookie = await createFirstAdmin(server, join(project, "node_modules/suture-drift"));
  const get = (path: string) => fetch(server.url + path, { headers: { cookie }, redirect: "manual" });
  const textOf = async (path: string) => (await get(path)).text();
  const page = await textOf("/");
  expect(page).toContain("No stacks yet");

  const authorization = "AWS4-HMAC-SHA256 Credential=sandbox/20260101/us-east-1/events/aws4_request";
  await fetch(moto.url, {
    method: "POST",
    headers: { authorization, "x-amz-target": "AWSEvents.CreateEventBus", "content-type": "application/json" },
    body: JSON.stringify({ Name: "orders", Tags: [{ Key: "Team", Value: "billing" }] }),
  });
  const token = await runOrThrow(bin, ["token", "create", "--role", "operator", "--name", "ci"], {
    env: { ...sealedEnvironment(), ...env },
  });
  const { stdout, stderr } = await run(bin, ["scan", "infra", "--json", "--push", server.url], {
    cwd: project,
    env: { ...moto.env, SUTURE_TOKEN: token },
  });
  expect(stdout && JSON.parse(stdout), stderr).toMatchObject({
    mode: "full",
    resources: [{ status: "drift", changes: [{ field: "tags.Team", declared: "shop", live: "billing" }] }],
  });

  await expect.poll(() => textOf("/findings")).toContain("aws_cloudwatch_event_bus.orders");
  const assets = [/\/_next\/static\/[^"]+\.css/.exec(page)![0], "/monaco/vs/loader.js", "/icon.svg"];
  for (const path of ["/", "/drift", "/stacks", "/connections", "/api/health", ...assets])
    expect((await get(path)).status, path).toBe(200);
  expect(server.output()).not.toMatch(/Cannot find (module|package)/);
});

test("the installed library loads", async () => {
  const script = `import { Stack } from "suture-drift/stack"; console.log(JSON.stringify(await new (class Shop extends Stack {})().diff()));`;
  const output = await runOrThrow(process.execPath, ["--input-type=module", "-e", script], {
    cwd: project,
    env: sealedEnvironment(),
  });
  expect(JSON.parse(output)).toMatchObject({ stackName: "Shop", hasDrift: false, resources: [] });
});
