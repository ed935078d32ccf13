/** Accepting rules, routes and policies, on one estate. The tests run in order. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { EC2 } from "@aws-sdk/client-ec2";
import { ElasticLoadBalancingV2 } from "@aws-sdk/client-elastic-load-balancing-v2";
import { IAM } from "@aws-sdk/client-iam";
import { SQS } from "@aws-sdk/client-sqs";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import * as use from "../../../lib/server/registry";
import { closeRuntime } from "../../../lib/server/runtime";
import { planningJob, surgeryJob } from "../../../lib/server/surgeries/jobs";
import { startMoto, tempRepository, terraformIn } from "../../support";
import { pending } from "../../support/pending";
import { awsAccount } from "../clouds/aws/account";
import { discoverAndRegister } from "../hcl/discover";
import { awsCaller } from "../providers/changes";
import { addUser, openInstallation, runDue } from "../server/installation";
import { readPlan, surgeon } from "./surgeon";

const rule = (port: number, ranges: string) =>
  `  ingress {\n    from_port   = ${port}\n    to_port     = ${port}\n    protocol    = "tcp"\n    cidr_blocks = ${ranges}\n  }\n`;
const group = (name: string, rules: string) =>
  `resource "aws_security_group" "${name}" {\n  name   = "${name}"\n  vpc_id = aws_vpc.it.id\n${rules}}\n`;

const REDIRECT = ["host", "path", "port", "protocol", "query", "status_code"];
const action = (name: string, ...fields: string[]) => `dynamic "default_action" {
    for_each = var.listener.${name} != null ? [var.listener.${name}] : []
    content {
      type = "${name.replace("_", "-")}"
      ${name} {
        ${fields.map((field) => `${field} = default_action.value.${field}`).join("\n")}
      }
    }
  }`;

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
  "queue.tf": 'module "q" {\n  source = "./q"\n  name   = "q"\n}\n',
  "q/main.tf": `variable "name" {}
variable "delay" { default = 0 }
resource "aws_sqs_queue" "this" {
  name          = var.name
  delay_seconds = var.delay
}
`,
  "listener.tf": `module "lb" {
  source = "./lb"
  arn    = local.balancer
  listener = {
    fixed_response = { content_type = "text/plain", status_code = "200" }
  }
}
`,
  "lb/main.tf": `variable "arn" {}
variable "listener" {
  type = object({
    fixed_response = optional(object({ content_type = string, status_code = string }))
    redirect       = optional(object({ ${REDIRECT.map((name) => `${name} = optional(string)`).join(", ")} }))
  })
}
resource "aws_lb_listener" "this" {
  load_balancer_arn = var.arn
  port              = 80
  protocol          = "HTTP"
  ${action("fixed_response", "content_type", "status_code")}
  ${action("redirect", ...REDIRECT)}
}
`,
  "route.tf": `resource "aws_subnet" "it" {
  vpc_id     = aws_vpc.it.id
  cidr_block = "10.0.1.0/24"
}
resource "aws_nat_gateway" "it" {
  subnet_id         = aws_subnet.it.id
  connectivity_type = "private"
}
resource "aws_route" "out" {
  route_table_id         = aws_vpc.it.main_route_table_id
  destination_cidr_block = "0.0.0.0/0"
  nat_gateway_id         = aws_nat_gateway.it.id
}
`,
  "catalog.tf": `locals {
  columns = [
    { name = "id", kind = "int" },
    { name = "old", kind = "date" },
  ]
}
resource "aws_glue_catalog_database" "it" { name = "it" }
resource "aws_glue_catalog_table" "it" {
  name          = "it"
  database_name = aws_glue_catalog_database.it.name

  storage_descriptor {
    dynamic "columns" {
      for_each = local.columns
      content {
        name    = columns.value.name
        type    = columns.value.kind
        comment = try(columns.value.note, null)
      }
    }
  }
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

let moto, repository, terraform, cli, ec2, elb, iam, state;

beforeAll(async () => {
  moto = await startMoto();
  [ec2, elb, iam] = [new EC2(moto.config()), new ElasticLoadBalancingV2(moto.config()), new IAM(moto.config())];
  // The provider would wait half a minute for a load balancer of its own.
  const Subnets = (await ec2.describeSubnets()).Subnets.slice(0, 2).map(({ SubnetId }) => SubnetId);
  const [{ LoadBalancerArn }] = (await elb.createLoadBalancer({ Name: "it", Subnets })).LoadBalancers;
  repository = await tempRepository({ ...FILES, "balancer.tf": `locals { balancer = "${LoadBalancerArn}" }\n` });
  terraform = terraformIn(repository.path, { env: moto.env });
  await terraform.init();
  await terraform.apply();
  cli = await surgeon(repository.path, moto.env);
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
async function accept(address: string, ...flags: string[]) {
  const { file, stdout } = await cli.plan("accept", address, ...flags);
  expect(stdout).toContain("The provider validated and planned the edited code");
  expect((await cli.apply(file)).stdout).toContain("Merge it to finish");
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
  const { patch } = await readPlan((await cli.plan("accept", "aws_security_group.shared")).file);
  expect(patch).toMatch(/^\+resource "aws_\w*security_group_\w*rule"/m);
  expect(patch).not.toContain("ingress {");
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
    '  destination_cidr_block = "0.0.0.0/0"\n  gateway_id             = aws_internet_gateway.it.id\n}',
  );
});

test("a policy keeps its references and comments, and one in a heredoc stays there", async () => {
  const put = (Action: string[], Resource: string) =>
    iam.putRolePolicy({
      RoleName: "it",
      PolicyName: "it",
      PolicyDocument: JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action, Resource }] }),
    });
  await put(["ec2:DeleteVpc", "ec2:DescribeVpcs"], applied("aws_vpc.it").arn);
  await accept("aws_iam_role_policy.it");
  expect(await text("policy.tf")).toBe(FILES["policy.tf"].replace('Vpcs"]', 'Vpcs", "ec2:DeleteVpc"]'));

  const PolicyDocument = applied("aws_iam_role.it").assume_role_policy.replace("ec2.", "lambda.");
  await iam.updateAssumeRolePolicy({ RoleName: "it", PolicyDocument });
  await accept("aws_iam_role.it");
  expect(await text("role.tf")).toMatch(/<<-JSON\n {4}\{\n[^]*"lambda.amazonaws.com"\n[^]*\n {2}JSON\n/);
});

test("a value that is left to a module's default is set in the call", async () => {
  const QueueUrl = applied("aws_sqs_queue.this").id;
  await new SQS(moto.config()).setQueueAttributes({ QueueUrl, Attributes: { DelaySeconds: "300" } });
  await accept("module.q.aws_sqs_queue.this");
  expect(await text("queue.tf")).toBe(FILES["queue.tf"].replace("}", "  delay  = 300\n}"));
  expect(await text("q/main.tf")).toBe(FILES["q/main.tf"]);
});

test("a route's new target is a reference, and takes the place of the one that it conflicts with", async () => {
  await ec2.replaceRoute({
    RouteTableId: applied("aws_route.out").route_table_id,
    DestinationCidrBlock: "0.0.0.0/0",
    GatewayId: applied("aws_internet_gateway.it").id,
  });
  await accept("aws_route.out", "--field", "gateway_id");
  expect(await text("route.tf")).toBe(
    FILES["route.tf"].replace(/nat_gateway_id .*/, "gateway_id             = aws_internet_gateway.it.id"),
  );
});

test("a listener's action of another type takes the place of the old one in the module's input", async () => {
  const RedirectConfig = { Port: "443", Protocol: "HTTPS", StatusCode: "HTTP_301" };
  const kept = { Host: "#{host}", Path: "/#{path}", Query: "#{query}" };
  await elb.modifyListener({
    ListenerArn: applied("aws_lb_listener.this").arn,
    DefaultActions: [{ Type: "redirect", Order: 1, RedirectConfig: { ...RedirectConfig, ...kept } }],
  });
  await accept("module.lb.aws_lb_listener.this");
  expect((await text("listener.tf")).replace(/\s+/g, " ")).toMatch(
    /listener = { redirect = { [^=]+=.* port = "443" protocol = "HTTPS" .*status_code = "HTTP_301" } } } $/,
  );
  expect(await text("lb/main.tf")).toBe(FILES["lb/main.tf"]);
});

test("the nested blocks of a type that only the provider knows are changed and added", async () => {
  const Columns = [
    { Name: "id", Type: "bigint" },
    { Name: "old", Type: "date" },
    { Name: "new", Type: "string", Comment: "Added" },
  ];
  const TableInput = { Name: "it", StorageDescriptor: { Columns, SerdeInfo: { Name: "csv" } } };
  await awsCaller(moto).json("glue", "UpdateTable", { DatabaseName: "it", TableInput });
  await accept("aws_glue_catalog_table.it");
  expect(await text("catalog.tf")).toBe(
    FILES["catalog.tf"]
      .replace('"int"', '"bigint"')
      .replace("  ]", '    {\n      note = "Added"\n      name = "new"\n      kind = "string"\n    },\n  ]')
      .replace(/ {2}}\n}\n$/, '\n    ser_de_info {\n      name = "csv"\n    }\n$&'),
  );
});

test("Terraform then plans that route's import, and no change", async () => {
  expect(await pending(terraform)).toEqual(["import no-op aws_route.it_default"]);
});

test("for a stack deployed from a tag, the branch starts from the development branch", async () => {
  await repository.git("tag", "v1");
  const head = await repository.commit("Explain the role", { "role.tf": `# For the probe.\n${await text("role.tf")}` });
  await iam.updateRole({ RoleName: "it", MaxSessionDuration: 7200 });
  await openInstallation();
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
