/** The built command on an applied estate with console changes. A real plan of the branch is the oracle. */
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Review } from "../../../lib/review/types";
import { type Moto, type Repository, startMoto, startProxy, suture, tempRepository, terraformIn } from "../../support";
import { sdkCaller } from "../clouds/aws/changes";
import { outline } from "./fake-review";

const TOKEN = "correct-horse-battery";
const rule = (port: number) => ({
  IpProtocol: "tcp",
  FromPort: port,
  ToPort: port,
  IpRanges: [{ CidrIp: "10.0.0.0/8" }],
});
const logs = (name: string, days: number | string = 1, more = "") =>
  `resource "aws_cloudwatch_log_group" "${name}" {\n  name = "${name}"\n  retention_in_days = ${days}\n  ${more}\n}\n`;
const group = (name: string, body = "") =>
  `resource "aws_security_group" "${name}" {\n  name = "${name}"\n  ${body}\n}\n`;
const INLINE = 'ingress {\n protocol = "tcp"\n from_port = 80\n to_port = 80\n cidr_blocks = ["10.0.0.0/8"]\n }';
const topic = (name: string, text: string) =>
  `resource "aws_sns_topic" "${name}" {\n  name = "${name}"\n  display_name = ${text}\n}\n`;
const UNTOUCHED =
  logs("hotfix") + logs("absorbed") + logs("deleted") + group("open") + group("adopting") + group("inline", INLINE);

const BASE = {
  "prod/settings.tf": `terraform {\n  backend "s3" {}\n}\nprovider "aws" {\n  region = "us-east-1"\n}\n`,
  "prod/backend.hcl": 'bucket = "review-states"\nkey = "prod"\nregion = "us-east-1"\nuse_path_style = true\n',
  "prod/variables.tf": 'variable "phrase" {\n  sensitive = true\n}\nmodule "logs" {\n  source = "../modules/logs"\n}\n',
  "prod/main.tf": [
    UNTOUCHED + logs("kept") + logs("spared") + logs("edited") + logs("dropped") + logs("old"),
    group("replaced") + topic("secret", "var.phrase") + topic("leak", '"plain"'),
  ].join(""),
  "modules/logs/main.tf": logs("inner"),
  "other/main.tf": logs("other"),
};

const branchFiles = (ruleId: string) => ({
  "prod/variables.tf": BASE["prod/variables.tf"].replace("sensitive = true", ""),
  "modules/logs/main.tf": logs("inner", 60),
  "prod/main.tf": [
    UNTOUCHED + logs("kept", '"60"') + logs("spared", 1, "lifecycle {\n ignore_changes = [retention_in_days]\n }"),
    logs("edited", 7) + logs("fresh") + logs("old").replace('"old" {', '"moved" {'),
    "moved {\n from = aws_cloudwatch_log_group.old\n to = aws_cloudwatch_log_group.moved\n}\n",
    group("replaced", 'description = "New"') +
      topic("secret", "var.phrase") +
      topic("leak", "base64encode(var.phrase)"),
    `import {\n to = aws_vpc_security_group_ingress_rule.ssh\n id = "${ruleId}"\n}
resource "aws_vpc_security_group_ingress_rule" "ssh" {
  security_group_id = aws_security_group.adopting.id
  ip_protocol = "tcp"
  from_port = 22
  to_port = 22
  cidr_ipv4 = "10.0.0.0/8"
}\n`,
  ].join(""),
});

let moto: Moto, repository: Repository, planned: string[], code: number, output: string, review: Review;

const run = (flags: string[], env = {}) =>
  suture(["review", ...flags], { cwd: repository.path, env: { ...moto.env, TF_VAR_phrase: TOKEN, ...env } });
const BACKEND = ["--backend-config", "backend.hcl"];

async function onBranch<T>(name: string, files: Record<string, string>, work: () => Promise<T>): Promise<T> {
  await repository.git("checkout", "-qb", name, "main");
  await repository.write(files);
  await repository.git("add", "-f", ...Object.keys(files));
  await repository.commit("Edit");
  return work().finally(() => repository.git("checkout", "-q", "topic"));
}

beforeAll(async () => {
  moto = await startMoto();
  const aws = sdkCaller(moto.config());
  await aws("s3", "CreateBucket", { Bucket: "review-states" });
  repository = await tempRepository(BASE);
  const terraform = terraformIn(`${repository.path}/prod`, { env: { ...moto.env, TF_VAR_phrase: TOKEN } });
  await terraform.init("-backend-config=backend.hcl");
  await terraform.apply();
  await repository.commit("Lock the provider");

  const state = JSON.parse(await terraform.exec("state", "pull"));
  const stored = (name: string) => state.resources.find((one: any) => one.name === name).instances[0].attributes;
  for (const logGroupName of ["hotfix", "absorbed", "kept", "spared", "dropped", "old", "inner"])
    await aws("logs", "PutRetentionPolicy", { logGroupName, retentionInDays: 60 });
  await aws("logs", "DeleteLogGroup", { logGroupName: "deleted" });
  for (const name of ["secret", "leak"])
    await aws("sns", "SetTopicAttributes", {
      TopicArn: stored(name).arn,
      AttributeName: "DisplayName",
      AttributeValue: "fixed",
    });
  const open = (name: string) =>
    aws("ec2", "AuthorizeSecurityGroupIngress", { GroupId: stored(name).id, IpPermissions: [rule(22)] });
  for (const name of ["open", "inline", "replaced"]) await open(name);
  const { SecurityGroupRules } = await open("adopting");
  // As a refresh would have left it.
  stored("absorbed").retention_in_days = 60;
  await aws("s3", "PutObject", { Bucket: "review-states", Key: "prod", Body: JSON.stringify(state) });

  await repository.git("checkout", "-qb", "topic");
  await repository.commit("Change much", branchFiles(SecurityGroupRules[0].SecurityGroupRuleId));
  const [ours, plan] = [await run(["--base", "main", "--json", ...BACKEND]), await terraform.exec("plan", "-json")];
  if (!ours.stdout) throw new Error(ours.stderr);
  [code, output, review] = [ours.code!, ours.stdout + ours.stderr, JSON.parse(ours.stdout)];
  const events = plan
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  planned = events
    .filter(({ type, change }) => type === "planned_change" && !["import", "noop", "move"].includes(change.action))
    .map(({ change }) => (change.previous_resource ?? change.resource).addr);
});

afterAll(() => moto?.stop());

const LOGS = "aws_cloudwatch_log_group";

test("it lists the live changes that the branch undoes and keeps, in the stacks that it affects", async () => {
  const [base, head] = [await repository.git("rev-parse", "main"), await repository.git("rev-parse", "topic")];
  expect([code, review]).toMatchObject([2, { formatVersion: 1, base, head, stacks: [{ stackName: "prod" }] }]);
  const { undoes, keeps, notChecked } = outline(review.stacks[0]!);
  expect(undoes.toSorted()).toEqual([
    `${LOGS}.absorbed retention_in_days`,
    `${LOGS}.deleted * recreates`,
    `${LOGS}.dropped retention_in_days destroys`,
    `${LOGS}.hotfix retention_in_days`,
    `${LOGS}.old retention_in_days`,
    "aws_security_group.inline ingress",
    "aws_security_group.replaced ingress replaces",
    "aws_sns_topic.secret display_name",
  ]);
  expect(keeps.toSorted()).toEqual([
    `${LOGS}.kept retention_in_days`,
    "aws_security_group.adopting ingress",
    `module.logs.${LOGS}.inner retention_in_days`,
  ]);
  expect(notChecked).toEqual(["aws_sns_topic.leak display_name"]);
  expect(review.stacks[0]!.undoes.find(({ address }) => address === `${LOGS}.hotfix`)).toMatchObject({
    live: 60,
    declared: 1,
    origin: { file: "prod/main.tf", line: 3 },
  });
});

test("terraform plan changes just those, beside the branch's own edits", () => {
  const { undoes, notChecked } = review.stacks[0]!;
  const named = [...undoes, ...notChecked].map(({ address }) => address);
  expect(planned.toSorted()).toEqual([...named, `${LOGS}.edited`, `${LOGS}.fresh`].toSorted());
});

test("it prints no secret", () => {
  for (const form of [TOKEN, btoa(TOKEN)]) expect(output).not.toContain(form);
});

test("the text and the Markdown say the same, with the backend file of the base", async () => {
  const files = { "prod/backend.hcl": 'bucket = "elsewhere"\n', "prod/more.tf": logs("more") };
  const flags = ["--base", "main", "--quick", ...BACKEND];
  const [text, markdown] = await onBranch("formats", files, async () => [
    await run(flags),
    await run([...flags, "--format", "markdown"]),
  ]);
  expect(text.stdout).toMatch(
    /undoes +\S+\.hotfix retention_in_days\n +live: 60, after an apply: 1\n +at prod\/main\.tf:3\n/,
  );
  expect(markdown.stdout).toContain(`### ${text.stdout.trim().split("\n").at(-1)}\n`);
  expect([text.code, markdown.code]).toEqual([2, 2]);
});

test("a branch that affects no stack, or commits Terraform's notes, makes no request", async () => {
  const proxy = await startProxy(moto.url);
  const review = () => run(["--base", "main", "--json"], proxy.env);
  try {
    const prose = await onBranch("prose", { "prod/README.md": "Hello" }, review);
    expect([prose.code, JSON.parse(prose.stdout).stacks]).toEqual([0, []]);
    const notes = await onBranch(
      "notes",
      { "other/.terraform/environment": "x", "other/more.tf": logs("more") },
      review,
    );
    expect([notes.code, notes.stdout]).toEqual([1, expect.stringContaining("could choose the state")]);
    expect(proxy.calls).toEqual([]);
  } finally {
    await proxy.stop();
  }
});

test("a root with no state and a new root are named, and are no failure", async () => {
  const files = { "other/more.tf": logs("more"), "added/main.tf": logs("added") };
  const { code, stdout } = await onBranch("roots", files, () => run(["--base", "main", "--json"]));
  expect([code, JSON.parse(stdout).stacks]).toMatchObject([
    0,
    [
      { stackName: "other", notChecked: [{ reason: expect.stringContaining("no local state") }] },
      { stackName: "added", notChecked: [{ reason: expect.stringContaining("adds this root") }] },
    ],
  ]);
});

test("a base that does not exist is a clear error", async () => {
  const { code, stderr } = await run(["--base", "mian"]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("--base mian: the repository has no such branch")]);
});
