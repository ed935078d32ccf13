/** Revert, accept, adopt and saved plans, on one estate that real Terraform applied. Each test finds it as applied. */
import { existsSync } from "node:fs";
import { cp, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { CloudWatchLogs } from "@aws-sdk/client-cloudwatch-logs";
import { EC2 } from "@aws-sdk/client-ec2";
import { S3 } from "@aws-sdk/client-s3";
import { SSM } from "@aws-sdk/client-ssm";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { openStore } from "../../../lib/backends/backend";
import { sourceFromBlock } from "../../../lib/backends/block/state-source";
import { initRepository } from "../../../lib/sandbox/repository";
import {
  MOTO_ACCOUNT,
  awsError,
  runOrThrow,
  startMoto,
  startProxy,
  tempFolder,
  tempRepository,
  terraformIn,
  writeFiles,
} from "../../support";
import { pending } from "../../support/pending";
import { IS_THOROUGH } from "../../support/thorough";
import { serve } from "../backends/servers/serve";
import { readPlan, surgeon } from "./surgeon";

const PASSWORD = "planted-hunter2";
const HEREDOC = "locals {\r\n  note = <<EOT\r\ncafé\r\n\r\n\r\nEOT\r\n}\r\n";
const FILES = {
  ".gitignore": ".terraform*\n*.tfstate*\n",
  "prod/terraform.tfvars": `\uFEFFpassword = "${PASSWORD}"\r\nsize   =   "t3.medium" # sized in March\r\n`,
  "prod/main.tf": `provider "aws" {}
variable "size" {}
variable "password" { sensitive = true }
variable "groups" {
  type    = list(string)
  default = ["a"]
}
resource "aws_instance" "web" {
  ami           = "ami-12c6146b"
  instance_type = var.size
  tags          = { Team = "core", Token = var.password }
}
resource "aws_ssm_parameter" "password" {
  name  = "/db/password"
  type  = "SecureString"
  value = var.password
}
module "logs" {
  source   = "../modules/logs"
  for_each = toset(var.groups)
  name     = each.key
}
resource "aws_glue_catalog_database" "sales" {
  name        = "sales"
  description = "Orders"
}
`,
  "prod/group.tf": `${HEREDOC}resource "aws_cloudwatch_log_group" "audit" {\r\n  name = "audit"\r\n  tags = {\r\n    Size = "is-\${lower("BIG")}"\r\n    Gone = "soon"\r\n  }\r\n  lifecycle { ignore_changes = [name, tags["Seen"]] }\r\n}\r\n`,
  "modules/logs/main.tf":
    'variable "name" {}\nresource "aws_cloudwatch_log_group" "this" {\n  name              = var.name\n  retention_in_days = 7\n}\n',
  "dev/main.tf": 'module "logs" {\n  source = "../modules/logs"\n  name   = "dev"\n}\nprovider "aws" {}\n',
};

// As a pipeline would set it. Suture is not told.
const OVERRIDE = { TF_VAR_groups: '["a", "b"]' };

let moto, proxy, applied, repository, terraform, cli, ec2, logs, ssm, InstanceId;

const terraformOf = ({ path }, binary?: "tofu") =>
  terraformIn(join(path, "prod"), { env: { ...moto.env, ...OVERRIDE }, binary });

beforeAll(async () => {
  moto = await startMoto();
  proxy = await startProxy(moto.url);
  applied = await tempRepository(FILES);
  await terraformOf(applied).init();
  await terraformOf(applied).apply();
  [ec2, logs, ssm] = [new EC2(moto.config()), new CloudWatchLogs(moto.config()), new SSM(moto.config())];
  ({ InstanceId } = await instance());
});
beforeEach(async () => {
  const copy = await tempFolder();
  await cp(applied.path, copy, { recursive: true });
  repository = await initRepository(copy);
  terraform = terraformOf(repository);
  cli = await surgeon(join(copy, "prod"), { ...moto.env, ...proxy.env });
  await restoreCloud();
});
afterEach(() => void (proxy.intercept = undefined));
afterAll(() => Promise.all([proxy?.stop(), moto?.stop()]));

const instance = async () => (await ec2.describeInstances({})).Reservations[0].Instances[0];
const power = async () => `${(await instance()).InstanceType} ${(await instance()).State.Name}`;
const resize = (Value) => ec2.modifyInstanceAttribute({ InstanceId, InstanceType: { Value } });
const audit = { resourceArn: `arn:aws:logs:us-east-1:${MOTO_ACCOUNT}:log-group:audit` };
const secretFree = async ({ stdout, stderr, file }) =>
  expect(stdout + stderr + (await readFile(file, "utf8"))).not.toContain(PASSWORD);
const glue = (action: string, input: object) =>
  fetch(moto.url, {
    method: "POST",
    headers: {
      "x-amz-target": `AWSGlue.${action}`,
      authorization: "AWS4-HMAC-SHA256 Credential=a/20260101/us-east-1/glue/aws4_request",
    },
    body: JSON.stringify(input),
  }).then((reply) => reply.text());

const setPassword = (Value: string) =>
  ssm.putParameter({ Name: "/db/password", Type: "SecureString", Value, Overwrite: true });

/** Undoes whatever a test may have changed, in a moment where another apply would take twenty seconds. */
async function restoreCloud() {
  await resize("t3.medium");
  await ec2.startInstances({ InstanceIds: [InstanceId] });
  await ec2.createTags({ Resources: [InstanceId], Tags: [{ Key: "Token", Value: PASSWORD }] });
  await ec2.deleteTags({ Resources: [InstanceId], Tags: [{ Key: "Extra" }] });
  await setPassword(PASSWORD);
  await logs.putRetentionPolicy({ logGroupName: "a", retentionInDays: 7 });
  await logs.deleteRetentionPolicy({ logGroupName: "audit" });
  await logs.untagResource({ ...audit, tagKeys: ["Owner", "Seen"] });
  await logs.tagResource({ ...audit, tags: { Size: "is-big", Gone: "soon" } });
  await glue("DeleteDatabase", { Name: "sales" });
  await glue("CreateDatabase", { DatabaseInput: { Name: "sales", Description: "Orders" } });
}

describe("revert", () => {
  beforeEach(async () => void (await resize("t3.large")));

  test("names its calls and their cost, puts the value back, and can be undone", async () => {
    const planned = await cli.plan("revert", "aws_instance.web", "--quick");
    expect(planned.stdout).toMatch(/"t3.large" → "t3.medium"[^]*ec2:ModifyInstanceAttribute[^]*Stops the instance/);
    expect(await power()).toBe("t3.large running");
    await cli.apply(planned.file);
    expect(await power()).toBe("t3.medium running");
    const undoing = await cli.undo(planned.file);
    for (const step of ["Set the type", "Start the instance"]) await cli.killAt(step, undoing.file);
    await cli.apply(undoing.file);
    expect(await power()).toBe("t3.large running");
  });

  test("goes stale when the live value has moved", async () => {
    const { file } = await cli.plan("revert", "aws_instance.web", "--quick");
    await resize("t3.xlarge");
    expect((await cli.tryApply(file)).stderr).toContain("The plan is stale");
    expect(await power()).toBe("t3.xlarge running");
  });

  test("starts the instance again after a failure", async () => {
    const { file } = await cli.plan("revert", "aws_instance.web", "--quick");
    proxy.intercept = (call) =>
      call.action === "ModifyInstanceAttribute" ? awsError(call, "UnauthorizedOperation") : undefined;
    expect(await cli.tryApply(file)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("ModifyInstanceAttribute"),
    });
    expect(await power()).toBe("t3.large running");
  });

  test("a crash after the stop is not left stopped when the state is then locked, and a freeze holds the retry", async () => {
    await resize("t3.xlarge");
    const { file } = await cli.plan("revert", "aws_instance.web", "--quick");
    await cli.killAt("Set the type", file);
    expect(await power()).toBe("t3.xlarge stopped");
    const store = await openStore(sourceFromBlock(undefined, { dir: join(repository.path, "prod") }));
    const theirs = await store.lock({ ID: "theirs" });
    expect((await cli.tryApply(file, "--lock-timeout", "0")).stderr).toMatch(/is locked.*closing calls were made/);
    await theirs.release();
    expect(await power()).toBe("t3.xlarge running");

    await writeFiles(repository.path, { ".suture.yml": "surgery: { freeze: [{ cron: '0 * * * *', hours: 2 }] }" });
    expect((await cli.tryApply(file)).stderr).toContain("frozen until");
    await writeFiles(repository.path, {
      ".suture.yml": `surgery: { protected: ["crn:aws:${MOTO_ACCOUNT}:*:${InstanceId}"] }`,
    });
    expect((await cli.tryPlan("excise", "aws_instance.web")).stderr).toContain('is protected by "crn:');
    await rm(join(repository.path, ".suture.yml"));
    await resize("t3.large");
    expect((await cli.tryApply(file)).stderr).toContain("has changed since the surgery began");
    expect(await power()).toBe("t3.large running");
  });

  test.runIf(IS_THOROUGH)("kill -9 at each step in turn still ends with the instance resized and running", async () => {
    const { file } = await cli.plan("revert", "aws_instance.web", "--quick");
    const [{ steps, always }] = (await readPlan(file)).operation.resources;
    const calls = [...steps, ...always].map(({ summary }) => summary);
    for (const step of ["Check the policy", "Lock", "Check that", "Keep", ...calls, "Read", "Unlock"])
      await cli.killAt(step, file);
    await cli.apply(file);
    expect(await power()).toBe("t3.medium running");
  });

  test("restores secrets without showing them", async () => {
    await setPassword(`${PASSWORD}-2`);
    await ec2.createTags({
      Resources: [InstanceId],
      Tags: [
        { Key: "Token", Value: "other" },
        { Key: "Extra", Value: "x" },
      ],
    });
    expect((await cli.tryPlan("accept", "aws_ssm_parameter.password")).stderr).toContain("never writes a secret");
    for (const address of ["aws_ssm_parameter.password", "aws_instance.web"]) {
      const planned = await cli.plan("revert", address, "--quick");
      await secretFree(planned);
      await cli.apply(planned.file);
    }
    expect(await pending(terraform)).toEqual([]);
  });

  test("is not offered for an ignored field, nor for a commit that was never applied", async () => {
    await resize("t3.medium");
    await logs.tagResource({ ...audit, tags: { Seen: "yes" } });
    expect((await cli.tryPlan("revert", "aws_cloudwatch_log_group.audit")).stderr).toContain(
      "ignore_changes covers it",
    );
    await repository.commit("Grow", {
      "prod/terraform.tfvars": FILES["prod/terraform.tfvars"].replace("medium", "2xlarge"),
    });
    for (const kind of ["revert", "accept"])
      expect((await cli.tryPlan(kind, "aws_instance.web")).stderr).toContain("the code has changed");
  });
});

const BRANCH_STEPS = ["Check the policy", "Check that", "Create the branch", "Read the branch back"];

async function merge(file: string) {
  await repository.git("merge", "--ff-only", (await readPlan(file)).operation.branch);
}
const text = (path: string) => readFile(join(repository.path, path), "utf8");

async function changeAuditGroup() {
  await logs.putRetentionPolicy({ logGroupName: "audit", retentionInDays: 30 });
  await logs.tagResource({ ...audit, tags: { Owner: 'a "b" ${c}', Seen: "yes", Size: "is-small" } });
  await logs.untagResource({ ...audit, tagKeys: ["Gone"] });
}

describe("accept", () => {
  test("edits the one literal on a branch, and leaves the working tree alone", async () => {
    await resize("t3.large");
    const dirty = `${FILES["prod/terraform.tfvars"]}# unfinished\r\n`;
    await writeFiles(repository.path, { "prod/terraform.tfvars": dirty });
    const planned = await cli.plan("accept", "aws_instance.web", "--field", "instance_type");
    await secretFree(planned);
    for (const step of BRANCH_STEPS) await cli.killAt(step, planned.file);
    await cli.apply(planned.file);
    expect(await text("prod/terraform.tfvars")).toBe(dirty);

    await repository.git("restore", ".");
    const { patch, operation } = await readPlan(planned.file);
    expect(operation.branch).toMatch(/^suture\//);
    await runOrThrow("git", ["apply", "--check", "--unidiff-zero"], { cwd: repository.path, input: patch });
    await merge(planned.file);
    expect(await text("prod/terraform.tfvars")).toBe(FILES["prod/terraform.tfvars"].replace("medium", "large"));
  });

  test("adds and removes attributes, explains a computed one, and keeps every other byte", async () => {
    await changeAuditGroup();
    const planned = await cli.plan("accept", "aws_cloudwatch_log_group.audit");
    expect(planned.stdout).toMatch(/tags.Size must be edited by hand: it is computed at prod\/group.tf:\d+/);
    expect(planned.stdout).toMatch(/write:\n +Size = "is-small"\n/);
    expect((await cli.apply(planned.file)).stdout).toMatch(/not enough to merge it.*audit: tags.Size\.$/m);
    await runOrThrow("git", ["apply", "--check"], {
      cwd: repository.path,
      input: (await readPlan(planned.file)).patch,
    });
    await merge(planned.file);
    const untouched = (source) => source.split("\r\n").filter((line) => !/Gone|Owner|retention/.test(line));
    // As terraform fmt would, beside the longer Owner.
    const aligned = FILES["prod/group.tf"].replace("Size =", "Size  =");
    expect(untouched(await text("prod/group.tf"))).toEqual(untouched(aligned));
  });

  test("a shared literal lists the other instances and stacks, and a commit to its file voids the plan", async () => {
    await logs.putRetentionPolicy({ logGroupName: "a", retentionInDays: 14 });
    const address = 'module.logs["a"].aws_cloudwatch_log_group.this';
    const { code, stderr } = await cli.tryPlan("accept", address);
    expect(code).toBe(1);
    expect(stderr).toMatch(/prod: module.logs\["b"\].*dev: module.logs.aws_cloudwatch_log_group.this.*--allow-shared/);
    const { file } = await cli.plan("accept", address, "--allow-shared");
    const [{ path }] = (await readPlan(file)).operation.files;
    await repository.commit("Add a note", { [path]: `${FILES[path]}\n# A note\n` });
    expect((await cli.tryApply(file)).stderr).toContain("the code has moved");
  });

  test("with a token it pushes and opens one pull request, unless that would publish local commits", async () => {
    await logs.putRetentionPolicy({ logGroupName: "a", retentionInDays: 14 });
    const opened = [];
    const forge = await serve(({ method, body }) => {
      if (method === "POST") opened.push(JSON.parse(body.toString()));
      const page = { html_url: "https://forge.example/1" };
      return [200, method === "POST" ? page : opened.map(() => page)];
    });
    onTestFinished(forge.stop);
    const [origin, url] = [await tempFolder(), `${forge.url}/acme/infra.git`];
    await runOrThrow("git", ["init", "--bare", origin]);
    await repository.git("remote", "add", "origin", url);
    await repository.git("config", `url.${origin}.insteadOf`, url);
    const withToken = await surgeon(join(repository.path, "prod"), {
      ...moto.env,
      GH_TOKEN: "token",
      GH_HOST: forge.url,
    });
    const plan = () => withToken.plan("accept", 'module.logs["a"].aws_cloudwatch_log_group.this', "--allow-shared");
    expect((await plan()).stdout).not.toContain("Pushes");

    await repository.git("push", "origin", "HEAD");
    const { file } = await plan();
    await withToken.killAt("Open a pull request", file);
    expect((await withToken.apply(file)).stdout).toContain("https://forge.example/1");
    const { branch } = (await readPlan(file)).operation;
    expect(opened).toMatchObject([{ head: branch }]);
    expect(await runOrThrow("git", ["show", `${branch}:modules/logs/main.tf`], { cwd: origin })).toContain("= 14");
  });
});

test("after a revert, two accepts and two adoptions, both binaries plan the imports and no change", async () => {
  await Promise.all([setPassword("other"), resize("t3.large"), changeAuditGroup()]);
  await cli.apply((await cli.plan("revert", "aws_ssm_parameter.password")).file);
  for (const address of ["aws_instance.web", "aws_cloudwatch_log_group.audit"]) {
    const { file } = await cli.plan("accept", address);
    await cli.apply(file);
    await merge(file);
  }
  // Accept leaves a computed tag alone.
  await logs.tagResource({ ...audit, tags: { Size: "is-big" } });

  const s3 = new S3({ ...moto.config(), forcePathStyle: true });
  await s3.createBucket({ Bucket: "hand-made" });
  await s3.putBucketTagging({
    Bucket: "hand-made",
    Tagging: {
      TagSet: [
        { Key: "cost centre", Value: "7" },
        { Key: "db_password", Value: "typed-into-a-tag" },
      ],
    },
  });
  await logs.createLogGroup({ logGroupName: "/9/jobs", tags: { Team: "core" } });
  await logs.putRetentionPolicy({ logGroupName: "/9/jobs", retentionInDays: 5 });
  const crns = [
    `crn:aws:${MOTO_ACCOUNT}::aws_s3_bucket:hand-made`,
    `crn:aws:${MOTO_ACCOUNT}:us-east-1:aws_cloudwatch_log_group:/9/jobs`,
  ];
  for (const crn of crns) {
    const { file } = await cli.plan("adopt", crn, ...(crn === crns[0] ? ["--quick"] : []));
    if (crn === crns[0]) for (const step of BRANCH_STEPS) await cli.killAt(step, file);
    await cli.apply(file);
    expect((await cli.tryPlan("adopt", crn, "--quick")).stderr).toMatch(
      /The branch suture\/adopt-\S+ already adopts it/,
    );
    await merge(file);
  }
  expect(await text("prod/aws_s3_bucket_hand_made.tf")).not.toContain("typed-into-a-tag");
  expect((await cli.tryPlan("adopt", crns[0])).stderr).toContain("already imports it");
  expect((await cli.tryPlan("adopt", `crn:aws:${MOTO_ACCOUNT}:us-east-1:aws_instance:${InstanceId}`)).stderr).toContain(
    "already manages",
  );
  const expected = ["import no-op aws_cloudwatch_log_group.adopted_9_jobs_1", "import no-op aws_s3_bucket.hand_made"];
  expect(await pending(terraform)).toEqual(expected);

  const clone = await tempRepository();
  await clone.git("pull", repository.path);
  await writeFiles(clone.path, { "prod/terraform.tfstate": await text("prod/terraform.tfstate") });
  const tofu = terraformOf(clone, "tofu");
  await tofu.init();
  expect(await pending(tofu)).toEqual(expected);
});

describe("a saved plan", () => {
  const address = "aws_glue_catalog_database.sales";

  test.runIf(IS_THOROUGH)("reverts a type that has no reader", async () => {
    await glue("UpdateDatabase", { Name: "sales", DatabaseInput: { Name: "sales", Description: "Edited" } });
    expect((await cli.tryPlan("revert", address, "--quick")).stderr).toContain("--deep");
    const planned = await cli.plan("revert", address, "--deep");
    expect(planned.stdout).toContain('description: "Edited" → "Orders"');
    await secretFree(planned);
    await cli.apply(planned.file);
    expect(await glue("GetDatabase", { Name: "sales" })).toContain("Orders");
  });

  test("recreates nothing on another account's word", async () => {
    const { accessKeyId, secretAccessKey, sessionToken } = await moto.keysFor("222222222222");
    const keys = {
      AWS_ACCESS_KEY_ID: accessKeyId,
      AWS_SECRET_ACCESS_KEY: secretAccessKey,
      ...(sessionToken && { AWS_SESSION_TOKEN: sessionToken }),
    };
    const stranger = await surgeon(join(repository.path, "prod"), { ...moto.env, ...keys });
    const { stderr } = await stranger.tryPlan("revert", "aws_cloudwatch_log_group.audit", "--deep");
    expect(stderr).toMatch(/will not be created.*those of 222222222222/);
  });

  test.runIf(IS_THOROUGH)("that would recreate a resource goes stale once the resource is back", async () => {
    await glue("DeleteDatabase", { Name: "sales" });
    const { file, stdout } = await cli.plan("revert", address, "--deep");
    expect(stdout).toContain(`Recreate ${address}`);
    await glue("CreateDatabase", { DatabaseInput: { Name: "sales", Description: "Theirs" } });
    expect((await cli.tryApply(file)).stderr).toContain("The plan is stale");
    expect(await glue("GetDatabase", { Name: "sales" })).toContain("Theirs");
  });

  test("recreates what is missing", async () => {
    await glue("DeleteDatabase", { Name: "sales" });
    const planned = await cli.plan("revert", address, "--deep");
    await secretFree(planned);
    await cli.apply(planned.file);
    expect(await glue("GetDatabase", { Name: "sales" })).toContain("Orders");
    expect(await pending(terraform, `-target=${address}`)).toEqual([]);
  });
});

test("a saved plan that replaces needs the address typed, and its apply outlives a kill -9", async () => {
  const signals = await tempFolder();
  const command = `touch ${signals}/held; for i in $(seq 600); do [ -e ${signals}/go ] && break; sleep 0.1; done; echo done`;
  const main = `resource "terraform_data" "job" {\n  provisioner "local-exec" { command = "${command}" }\n}`;
  const { path } = await tempRepository({ "main.tf": main, ".gitignore": "*.tfstate*" });
  const local = terraformIn(path);
  await writeFiles(signals, { go: "" });
  await local.apply();
  await local.exec("taint", "terraform_data.job");
  for (const name of ["go", "held"]) await rm(join(signals, name));
  // A killed run leaves its working copy behind.
  const { tryPlan, plan, apply, tryApply, killAt, killWhen } = await surgeon(path, { TMPDIR: await tempFolder() });
  const args = ["revert", "terraform_data.job", "--deep"];
  expect((await tryPlan(...args)).stderr).toContain("The plan destroys terraform_data.job");

  const unapplied = await plan(...args, "--confirm", "terraform_data.job");
  for (const step of ["Check the policy", "Check that", "Back up", "Apply"]) await killAt(step, unapplied.file);
  expect((await tryApply(unapplied.file)).stderr).toContain("interrupted, and Terraform still plans");

  const { file } = await plan(...args, "--confirm", "terraform_data.job");
  await killWhen(() => existsSync(join(signals, "held")), file);
  await writeFiles(signals, { go: "" });
  await killAt("Plan again", file);
  await apply(file);
  expect(await pending(local)).toEqual([]);
});
