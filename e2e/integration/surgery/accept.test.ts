/** Accepting rules, routes and policies, on one estate. The tests run in order. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { EC2 } from "@aws-sdk/client-ec2";
import { IAM } from "@aws-sdk/client-iam";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import { readConfig } from "../../../lib/server/config";
import * as use from "../../../lib/server/registry";
import { closeRuntime, openRuntime } from "../../../lib/server/runtime";
import { planningJob, surgeryJob } from "../../../lib/server/surgeries/jobs";
import { startMoto, tempFolder, tempRepository, terraformIn } from "../../support";
import { awsAccount } from "../clouds/aws/account";
import { discoverAndRegister } from "../hcl/discover";
import { addUser, runDue } from "../server/installation";
import { pending, readPlan, surgeon } from "./surgeon";

const rule = (port: number, ranges: string) =>
  `  ingress {\n    from_port   = ${port}\n    to_port     = ${port}\n    protocol    = "tcp"\n    cidr_blocks = ${ranges}\n  }\n`;
const group = (name: string, rules: string) =>
  `resource "aws_security_group" "${name}" {\n  name   = "${name}"\n  vpc_id = aws_vpc.it.id\n${rules}}\n`;

const FILES = {
  ".gitignore": ".terraform*\n*.tfstate*\n",
  "terraform.tfvars": 'offices = [\n  "10.1.0.0/16", # Paris\n  "10.2.0.0/16", # Oslo\n]\n',
  "web.tf": group("web", `\n${rule(80, '["10.0.0.0/8"]')}\n${rule(443, "var.offices")}`).replaceAll("\n", "\r\n"),
  "lone.tf": group("lone", `\n${rule(80, '["10.0.0.0/8"]')}`),
  "main.tf": `provider "aws" {}
variable "offices" {}
resource "aws_vpc" "it" { cidr_block = "10.0.0.0/16" }
resource "aws_internet_gateway" "it" { vpc_id = aws_vpc.it.id }
resource "aws_route_table" "it" { vpc_id = aws_vpc.it.id }
${group("shared", "")}
resource "aws_vpc_security_group_ingress_rule" "db" {
  security_group_id = aws_security_group.shared.id
  ip_protocol       = "tcp"
  from_port         = 5432
  to_port           = 5432
  cidr_ipv4         = "10.0.0.0/8"
}
`,
  "role.tf": `resource "aws_iam_role" "it" {
  name               = "it"
  assume_role_policy = <<-JSON
    {
      "Version": "2012-10-17",
      "Statement": [{ "Effect": "Allow", "Action": "sts:AssumeRole", "Principal": { "Service": "ec2.amazonaws.com" } }]
    }
  JSON
}
`,
  "policy.tf": `resource "aws_iam_role_policy" "it" {
  name = "it"
  role = aws_iam_role.it.name
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Effect   = "Allow"
        Action   = ["ec2:DescribeVpcs"] # for the probe
        Resource = aws_vpc.it.arn
      },
    ]
  })
}
`,
};

let moto, repository, terraform, cli, ec2, iam, state;

beforeAll(async () => {
  moto = await startMoto();
  repository = await tempRepository(FILES);
  terraform = terraformIn(repository.path, { env: moto.env });
  await terraform.init();
  await terraform.apply();
  cli = await surgeon(repository.path, moto.env);
  [ec2, iam] = [new EC2(moto.config()), new IAM(moto.config())];
  state = JSON.parse(await text("terraform.tfstate"));
});
afterAll(() => moto?.stop());

const text = (path: string) => readFile(join(repository.path, path), "utf8");
const applied = (address: string) =>
  state.resources.find(({ type, name }) => `${type}.${name}` === address).instances[0].attributes;
const permission = (name: string, port: number, ...ranges: string[]) => ({
  GroupId: applied(`aws_security_group.${name}`).id,
  IpPermissions: [{ IpProtocol: "tcp", FromPort: port, ToPort: port, IpRanges: ranges.map((CidrIp) => ({ CidrIp })) }],
});
async function accept(address: string) {
  const { file } = await cli.plan("accept", address);
  await cli.apply(file);
  await repository.git("merge", "--ff-only", (await readPlan(file)).operation.branch);
}

test("rules that came are added, and those that went are taken from their block or list", async () => {
  await ec2.authorizeSecurityGroupIngress(permission("web", 22, "10.8.0.0/16", "10.9.0.0/16"));
  await ec2.revokeSecurityGroupIngress(permission("web", 80, "10.0.0.0/8"));
  await ec2.revokeSecurityGroupIngress(permission("web", 443, "10.2.0.0/16"));
  await accept("aws_security_group.web");
  expect(await text("web.tf")).toBe(
    group("web", `\n${rule(443, "var.offices")}\n${rule(22, '["10.8.0.0/16", "10.9.0.0/16"]')}`).replaceAll(
      "\n",
      "\r\n",
    ),
  );
  expect(await text("terraform.tfvars")).toBe('offices = [\n  "10.1.0.0/16", # Paris\n]\n');
});

test("a group that lost its last rule still says that it has none, and can gain one again", async () => {
  await ec2.revokeSecurityGroupIngress(permission("lone", 80, "10.0.0.0/8"));
  await accept("aws_security_group.lone");
  expect(await text("lone.tf")).toBe(group("lone", "\n  ingress = []\n"));
  await ec2.authorizeSecurityGroupIngress(permission("lone", 81, "10.0.0.0/8"));
  await accept("aws_security_group.lone");
  expect(await text("lone.tf")).toBe(group("lone", `\n${rule(81, '["10.0.0.0/8"]')}`));
});

test("no block is added beside rules that other resources own", async () => {
  await ec2.authorizeSecurityGroupIngress(permission("shared", 22, "0.0.0.0/0"));
  expect((await cli.tryPlan("accept", "aws_security_group.shared")).stderr).toContain("that other resources own");
});

test("a first route is added", async () => {
  const GatewayId = applied("aws_internet_gateway.it").id;
  await ec2.createRoute({
    RouteTableId: applied("aws_route_table.it").id,
    DestinationCidrBlock: "0.0.0.0/0",
    GatewayId,
  });
  await accept("aws_route_table.it");
  expect(await text("main.tf")).toContain(
    `  route {\n    cidr_block = "0.0.0.0/0"\n    gateway_id = "${GatewayId}"\n  }`,
  );
});

test("a policy keeps its references and comments, and one in a heredoc stays there", async () => {
  const put = (Action: string[], Resource: string) =>
    iam.putRolePolicy({
      RoleName: "it",
      PolicyName: "it",
      PolicyDocument: JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action, Resource }] }),
    });
  await put(["ec2:DescribeVpcs"], "*");
  expect((await cli.tryPlan("accept", "aws_iam_role_policy.it")).stderr).toContain("computed, at line 10");
  await put(["ec2:DeleteVpc", "ec2:DescribeVpcs"], applied("aws_vpc.it").arn);
  await accept("aws_iam_role_policy.it");
  expect(await text("policy.tf")).toBe(FILES["policy.tf"].replace('Vpcs"]', 'Vpcs", "ec2:DeleteVpc"]'));

  const PolicyDocument = applied("aws_iam_role.it").assume_role_policy.replace("ec2.", "lambda.");
  await iam.updateAssumeRolePolicy({ RoleName: "it", PolicyDocument });
  await accept("aws_iam_role.it");
  expect(await text("role.tf")).toMatch(/<<-JSON\n {4}\{\n[^]*"lambda.amazonaws.com"\n[^]*\n {2}JSON\n/);
});

test("Terraform then plans no change", async () => {
  expect(await pending(terraform)).toEqual([]);
});

test("for a stack deployed from a tag, the branch starts from the development branch", async () => {
  await repository.git("tag", "v1");
  const head = await repository.commit("Explain the role", { "role.tf": `# For the probe.\n${await text("role.tf")}` });
  await iam.updateRole({ RoleName: "it", MaxSessionDuration: 7200 });
  await openRuntime(readConfig({}, { SUTURE_DATA_DIR: await tempFolder() }));
  onTestFinished(closeRuntime);
  await use.saveAccount(SYSTEM, { name: "aws", ...awsAccount(moto.url) });
  const backend = { name: "states", config: { type: "local", folder: repository.path } };
  const [{ id: stackId }] = await discoverAndRegister(backend, repository.path);
  await use.updateStack(SYSTEM, { id: stackId, settings: { ref: "v1" } });

  const approver = await addUser("approver");
  const { id } = await use.planSurgery(approver, { stackId, kind: "accept", targets: [{ target: "aws_iam_role.it" }] });
  await runDue(planningJob);
  const { hash } = await use.surgery(SYSTEM, { id });
  await use.requestSurgery(approver, { id, hash });
  await use.approveSurgery(approver, { id, hash });
  await runDue(surgeryJob);
  expect(await use.surgery(SYSTEM, { id })).toMatchObject({ status: "succeeded" });
  const branch = (await repository.git("branch", "--list", "suture/accept-max-session*")).trim();
  expect((await repository.git("rev-parse", `${branch}^`)).trim()).toBe(head);
  expect(await repository.git("show", `${branch}:role.tf`)).toMatch(/^# For the probe[^]*max_session_duration = 7200/);
});
