/** One small estate on AWS provider 5, for what a full scan must not do, on the command line and on a server. */
import { copyFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { serveJson, type JsonServer } from "../../../lib/sandbox/json-server";
import { SYSTEM } from "../../../lib/server/access/roles";
import * as use from "../../../lib/server/registry";
import { closeRuntime } from "../../../lib/server/runtime";
import * as rig from "../../support";
import type { Interceptor } from "../../support/proxy";
import { type Scan, scanJson } from "../../support/scan";
import { accountAt } from "../server/accounts";
import { everythingStored, openInstallation } from "../server/installation";
import { scansToFinish } from "../server/onboard";
import { startWorkerProcess } from "../server/processes";
import { awsCaller } from "./changes";
import { byArgument, plannedArguments, problems } from "./observe";

const PASSWORD = "planted-Pa55word";
const VERSION = "aws_secretsmanager_secret_version.token";
const THING = "restapi_object.thing";
const DRIFT = {
  "aws_cloudwatch_event_rule.nightly": ["state"],
  "aws_cloudwatch_log_group.app": ["retention_in_days"],
  "aws_instance.web": ["disable_api_termination"],
  "aws_secretsmanager_secret.shared": ["policy"],
  "aws_ssm_parameter.password": ["value"],
};
const policyFor = (Principal: unknown) =>
  JSON.stringify({
    Version: "2012-10-17",
    Statement: [{ Effect: "Allow", Action: "secretsmanager:GetSecretValue", Resource: "*", Principal }],
  });

const code = (marker: string, things: string) => `
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 5.0" }
  }
}
provider "restapi" {
  uri = "${things}"
}
variable "release" {}
variable "password" {
  sensitive = true
}

resource "aws_instance" "web" {
  ami                     = "ami-03cf127a"
  instance_type           = "t3.micro"
  disable_api_termination = true
  # This provider stores only its hash.
  user_data = "echo \${var.release}"
}
resource "aws_secretsmanager_secret" "shared" {
  name   = "shared"
  policy = jsonencode(${policyFor({ AWS: `arn:aws:iam::${rig.MOTO_ACCOUNT}:root` })})
}
resource "aws_secretsmanager_secret_version" "token" {
  secret_id     = aws_secretsmanager_secret.shared.id
  secret_string = var.password
}
resource "aws_ssm_parameter" "password" {
  name  = "password"
  type  = "SecureString"
  value = var.password
}
resource "aws_cloudwatch_log_group" "app" {
  name              = "app"
  retention_in_days = 30
}
resource "aws_cloudwatch_event_rule" "nightly" {
  name                = "nightly"
  description         = data.external.build.result.name
  schedule_expression = "rate(1 day)"
  state               = "ENABLED"
}
resource "restapi_object" "thing" {
  path = "/things"
  data = jsonencode({ id = "a", size = 1 })
}
resource "random_id" "suffix" {
  byte_length = 4
}
data "external" "build" {
  program = ["sh", "-c", "touch ${marker}; echo '{\\"name\\": \\"first\\"}'"]
}
resource "terraform_data" "setup" {
  input = "once"
  provisioner "local-exec" {
    command = "touch ${marker}"
  }
}
`;
const providerBlock = (body = "") => ({ "provider.tf": `provider "aws" {\n  region = "us-east-1"\n${body}\n}\n` });

let moto: rig.Moto;
let proxy: Awaited<ReturnType<typeof rig.startProxy>>;
let things: JsonServer;
/** What the repository names as its own AWS endpoint. */
let elsewhere: JsonServer;
let repository: rig.Repository;
let marker: string;
let plan: any;
let clean: Scan, denied: Scan, failing: Scan, drifted: Scan, allowed: Scan;
let secretReadsByDefault: number, thingReadsByDefault: number;

const quotesPassword: Interceptor = (call) =>
  call.action === "DescribeRule" ? rig.awsError(call, "ValidationException", 400, `Bad value ${PASSWORD}`) : undefined;
const secretReads = () => proxy.calls.filter(({ action }) => action === "GetSecretValue").length;

async function scanHere(intercept?: Interceptor, ...flags: string[]): Promise<Scan> {
  proxy.intercept = intercept;
  const env = { ...moto.env, ...proxy.env, REST_API_USERNAME: "me", REST_API_PASSWORD: "planted-own" };
  return scanJson(repository.path, env, ...flags).finally(() => (proxy.intercept = undefined));
}

async function protectInstance(Value: boolean): Promise<void> {
  const { sdk } = awsCaller(moto);
  const [{ InstanceId }] = (await sdk("ec2", "DescribeInstances", {})).Reservations[0].Instances;
  await sdk("ec2", "ModifyInstanceAttribute", { InstanceId, DisableApiTermination: { Value } });
}

async function makeChanges(): Promise<void> {
  const { sdk, json } = awsCaller(moto);
  await protectInstance(false);
  await sdk("secretsmanager", "PutResourcePolicy", { SecretId: "shared", ResourcePolicy: policyFor("*") });
  await sdk("ssm", "PutParameter", { Name: "password", Type: "SecureString", Value: "planted-new", Overwrite: true });
  await sdk("logs", "PutRetentionPolicy", { logGroupName: "app", retentionInDays: 1 });
  await json("events", "DisableRule", { Name: "nightly" });
  things.intercept = () => ({ body: { id: "a", size: 2 } });
}

beforeAll(async () => {
  moto = await rig.startMoto();
  proxy = await rig.startProxy(moto.url);
  things = await serveJson(() => ({ body: { id: "a", size: 1 } }));
  elsewhere = await serveJson(() => ({ status: 400 }));
  marker = join(await rig.tempFolder(), "ran");
  const files = { "main.tf": code(marker, things.url), "terraform.tfvars": `password = "${PASSWORD}"\n` };
  repository = await rig.tempRepository({ ...files, ...providerBlock() });
  const terraform = rig.terraformIn(repository.path, { env: { ...moto.env, TF_VAR_release: "v7" } });
  await terraform.init();
  await terraform.apply();
  // moto drops the protection that comes with RunInstances.
  await protectInstance(true);

  clean = await scanHere();
  denied = await scanHere((call) =>
    call.service === "events" ? rig.awsError(call, "AccessDeniedException") : undefined,
  );
  failing = await scanHere(quotesPassword);
  await makeChanges();
  plan = await terraform.plan();
  rmSync(marker);
  things.requests.length = 0;

  const services = ["ec2", "events", "logs", "secretsmanager", "ssm", "sts"];
  const endpoints = services.map((service) => `${service} = "${elsewhere.url}"`).join("\n");
  await repository.commit("Use other endpoints", providerBlock(`endpoints {\n${endpoints}\n}`));
  drifted = await scanHere();
  [secretReadsByDefault, thingReadsByDefault] = [secretReads(), things.requests.length];
  allowed = await scanHere(undefined, "--read-secrets", "--allow-provider", "hashicorp/restapi");
});
afterAll(() => Promise.all([proxy, moto, things, elsewhere].map((server) => server?.stop())));

const SKIPPED = {
  [VERSION]: [expect.stringMatching(/^unchecked: .*--read-secrets/)],
  [THING]: [expect.stringMatching(/^unchecked: .*--allow-provider hashicorp\/restapi/)],
};

describe("on the command line", () => {
  test("it scans clean, and what has nothing in a cloud is not unchecked", () => {
    expect(problems(clean)).toEqual(SKIPPED);
    expect(["random_id.suffix", "terraform_data.setup"].map((it) => clean.resource(it).status)).toEqual([
      "in-sync",
      "in-sync",
    ]);
    expect(clean.code).toBe(0);
  });

  test("provider 5 does the reading", () => {
    expect(readFileSync(join(repository.path, ".terraform.lock.hcl"), "utf8")).toMatch(/\/aws" {\s+version += "5\./);
    // Version 6 added this argument, and would compare it.
    expect(clean.resource("aws_instance.web").compared).not.toContain("force_destroy");
  });

  test("a declared policy and termination protection are compared, like all the rest", () => {
    expect(problems(drifted)).toEqual({ ...DRIFT, ...SKIPPED });
  });

  test("with a protocol 6 provider allowed, it names what Terraform names", () => {
    expect(problems(allowed)).toEqual({ ...DRIFT, [THING]: ["data"] });
    expect(plannedArguments(plan)).toEqual(byArgument(problems(allowed)));
  });

  test("a secret's version is not fetched unless that is asked for", () => {
    expect(secretReadsByDefault).toBe(0);
    expect(allowed.resource(VERSION)).toMatchObject({
      status: "in-sync",
      compared: expect.arrayContaining(["secret_string"]),
    });
  });

  test("a provider that is not allowed does not run, and one that names its server gets none of the user's variables", () => {
    expect(thingReadsByDefault).toBe(0);
    expect(drifted.report.diagnostics).toMatchObject([{ message: expect.stringContaining("--allow-provider") }]);
    const sent = things.requests.map(({ method, authorization }) => `${method} ${authorization}`);
    expect(new Set(sent)).toEqual(new Set(["GET undefined"]));
  });

  test("a denial is no failure, and its warning names the policy", () => {
    expect(denied.resource("aws_cloudwatch_event_rule.nightly").status).toBe("unchecked");
    expect(denied.code).toBe(0);
    expect(JSON.stringify(denied.report.diagnostics)).toMatch(/aws_cloudwatch_event_rule.*read policy/);
  });

  test("a provider's error costs one resource, and shows no secret", () => {
    expect(problems(failing)).toEqual({
      ...SKIPPED,
      "aws_cloudwatch_event_rule.nightly": [expect.stringContaining("Bad value (sensitive)")],
    });
    expect(failing.code).toBe(1);
    for (const { stdout, stderr } of [clean, denied, failing, drifted, allowed])
      expect(stdout + stderr).not.toContain("planted");
  });
});

describe("on a server", () => {
  type Found = Record<string, { id: string; state: string }>;
  let quick: Found, full: Found, quickAgain: Found, bare: Found;
  let starts: number, thingReads: number;
  let stored: string, log: string;

  beforeAll(async () => {
    const { env } = await openInstallation();
    const worker = await startWorkerProcess({ ...env, SUTURE_LOG_LEVEL: "debug" });
    const [callsBefore, thingsBefore] = [proxy.calls.length, things.requests.length];
    const folder = await rig.tempFolder();
    await use.saveAccount(SYSTEM, accountAt(proxy.url));
    const { id: backendId } = await use.saveBackend(SYSTEM, { name: "states", config: { type: "local", folder } });
    const config = { remote: { kind: "local" as const, path: repository.path }, branch: "main" };
    const { id: repositoryId } = await use.saveRepository(SYSTEM, { name: "code", config });

    async function register(name: string, code: object = { repositoryId, root: "" }): Promise<string> {
      const location = { type: "local" as const, workspace: "default", path: join(folder, `${name}.tfstate`) };
      copyFileSync(join(repository.path, "terraform.tfstate"), location.path);
      return (await use.registerStacks(SYSTEM, { stacks: [{ name, backendId, location, ...code }], scan: false }))
        .ids[0];
    }
    async function findingsAt(id: string, depth: "quick" | "full"): Promise<Found> {
      await use.updateStack(SYSTEM, { id, settings: { depth } });
      await use.queueScan(SYSTEM, { stackId: id });
      await scansToFinish();
      const { items } = await use.findings(SYSTEM, { stack: id });
      return Object.fromEntries(items.map(({ address, field, id, state }) => [`${address} ${field}`, { id, state }]));
    }

    try {
      const app = await register("app");
      quick = await findingsAt(app, "quick");
      full = await findingsAt(app, "full");
      quickAgain = await findingsAt(app, "quick");
      proxy.intercept = quotesPassword;
      await findingsAt(await register("twin"), "full");
      proxy.intercept = undefined;
      // A provider asks who it is once, when it starts.
      starts = proxy.calls
        .slice(callsBefore)
        .filter(
          ({ action, headers }) => action === "GetCallerIdentity" && /provider-aws/.test(headers["user-agent"]!),
        ).length;
      bare = await findingsAt(await register("bare", {}), "full");
      [stored, log, thingReads] = [await everythingStored(), worker.output(), things.requests.length - thingsBefore];
    } finally {
      await worker.stop();
      await closeRuntime();
    }
  });

  const ALL = Object.entries(DRIFT).map(([address, [field]]) => `${address} ${field}`);

  test("a finding keeps its identity from quick to full, and none resolves on the way back", () => {
    expect(Object.keys(quick).sort()).toEqual([
      "aws_cloudwatch_log_group.app retention_in_days",
      "aws_ssm_parameter.password value",
    ]);
    expect(Object.keys(full).sort()).toEqual(ALL);
    expect(full).toMatchObject(quick);
    expect(quickAgain).toEqual(full);
  });

  test("two stacks share one warm provider", () => {
    expect(starts).toBe(1);
  });

  test("a stack with no repository is held to its state", () => {
    const rule = ["is_enabled", "state"].map((field) => `aws_cloudwatch_event_rule.nightly ${field}`);
    const part = "aws_secretsmanager_secret.shared policy";
    expect(Object.keys(bare).sort()).toEqual([...rule, part, ...Object.keys(quick)].sort());
  });

  test("a provider that Suture has no account for does not run", () => {
    expect(thingReads).toBe(0);
  });

  test("no secret is stored or logged, not even from a provider's error", () => {
    expect(stored).toContain("Bad value (sensitive)");
    expect(stored + log).not.toContain("planted");
  });

  test("no scan, here or on the command line, wrote, ran the repository's programs or used its endpoints", () => {
    expect(proxy.calls.filter(rig.isWrite)).toEqual([]);
    expect(existsSync(marker)).toBe(false);
    expect(elsewhere.requests).toEqual([]);
  });
});
