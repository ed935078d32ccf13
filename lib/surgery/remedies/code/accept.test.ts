import { afterAll, describe, expect, test } from "vitest";
import { acceptOnFakeCloud as accept } from "../../../../e2e/integration/surgery/fake-accept";
import { removeTempFolders } from "../../../../e2e/support/folders";
import { recheckEdit } from "./still-holds";

afterAll(removeTempFolders);

const group = (body: string) => `resource "aws_security_group" "it" {\n${body}}\n`;
const settings = (port: number | string, ranges: string) =>
  `    from_port   = ${port}\n    to_port     = ${port}\n    protocol    = "tcp"\n    cidr_blocks = ${ranges}\n`;
const block = (port: number, ranges = '["10.0.0.0/8"]') => `  ingress {\n${settings(port, ranges)}  }\n`;
const rule = (port: number, cidr_blocks = ["10.0.0.0/8"]) => ({
  from_port: port,
  to_port: port,
  protocol: "tcp",
  cidr_blocks,
});
const acceptRules = (code: string, state: object[], live: object[]) =>
  accept({ "app/main.tf": code }, { "aws_security_group.it": { ingress: state } }, { ingress: live });

test("a range that took another's place joins its list, as Terraform's refresh groups them", async () => {
  const code = (ranges: string) => `variable "offices" { default = ${ranges} }\n${group(block(22, "var.offices"))}`;
  const { edited, warnings } = await acceptRules(
    code('["1.1.1.1/32", "2.2.2.2/32"]'),
    [rule(22, ["1.1.1.1/32", "2.2.2.2/32"])],
    [rule(22, ["2.2.2.2/32", "3.3.3.3/32"])],
  );
  expect(edited["app/main.tf"]).toBe(code('["2.2.2.2/32", "3.3.3.3/32"]'));
  expect(warnings).toEqual([expect.stringContaining("the default of var.offices")]);
});

test("a rule joins or leaves the list of a dynamic block, and one that it cannot make gets its own", async () => {
  const dynamic = `  dynamic "ingress" {\n  for_each = var.ports\n  content {\n${settings("ingress.value", '["10.0.0.0/8"]')}  }\n  }\n`;
  const code = `variable "ports" { default = [80, 81] }\n${group(dynamic)}`;
  const applied = [rule(80), rule(81)];
  const edited = async (live: object[]) => (await acceptRules(code, applied, live)).edited["app/main.tf"];
  expect(await edited([...applied, rule(22)])).toBe(code.replace("81]", "81, 22]"));
  expect(await edited([rule(80)])).toBe(code.replace(", 81]", "]"));
  expect(await edited([...applied, rule(22, ["1.1.1.1/32"])])).toBe(
    code.replace(/}\n$/, `\n${block(22, '["1.1.1.1/32"]')}}\n`),
  );
});

test("a removed block's comment does not come to head the next", async () => {
  const code = group(`  # Web\n${block(80)}\n${block(22)}`);
  const { edited } = await acceptRules(code, [rule(80), rule(22)], [rule(22)]);
  expect(edited["app/main.tf"]).toBe(group(`  # Web\n\n${block(22)}`));
});

const LOGS = "aws_cloudwatch_log_group.it";
const logs = (days: string) => `resource "aws_cloudwatch_log_group" "it" {\n  retention_in_days = ${days}\n}\n`;
const acceptDays = (files: Record<string, string>) =>
  accept(files, { [LOGS]: { retention_in_days: 14 } }, { retention_in_days: 90 });

test("a value left to optional() is set in the input, not in the type", async () => {
  const { edited, warnings } = await acceptDays({
    "app/main.tf": `variable "all" { type = map(object({ days = optional(number, 14) })) }\n${logs("var.all.web.days")}`,
    "app/terraform.tfvars": "all = {\n  web = {\n  }\n}\n",
  });
  expect([edited, warnings]).toEqual([{ "app/terraform.tfvars": "all = {\n  web = {\n    days = 90\n  }\n}\n" }, []]);
});

test("another root that reads the edited data file is listed", async () => {
  const code = `provider "aws" {}\n${logs('jsondecode(file("../settings/logs.json")).days')}`;
  const { shared } = await acceptDays({
    "app/main.tf": code,
    "other/main.tf": code,
    "apart/main.tf": `provider "aws" {}\nvariable "days" {}\n${logs("var.days")}`,
    "settings/logs.json": '{ "days": 14 }\n',
  });
  expect(shared).toEqual([{ stack: "other", address: LOGS, fields: ["retention_in_days"] }]);
});

test("a value in a YAML file is edited in place, and the preview shows only its line", async () => {
  const settings = (days: number) => `\uFEFFowner: planted-é\r\nlogs:\r\n  days: ${days} # Audit\r\n`;
  const { edited, excerpts } = await acceptDays({
    "app/main.tf": logs('yamldecode(file("it.yaml")).logs.days'),
    "app/it.yaml": settings(14),
  });
  expect(edited).toEqual({ "app/it.yaml": settings(90) });
  expect(excerpts).toMatchObject([{ after: expect.stringContaining("days: 90") }]);
  expect(JSON.stringify(excerpts)).not.toContain("planted");
});

test("a default tag is changed in the provider only if it reaches nothing else", async () => {
  const code = `provider "aws" {\n  default_tags { tags = { team = "a" } }\n}\n${logs("1")}
resource "aws_route" "a" {}\nresource "aws_vpc" "a" {}\n`;
  const state = { [LOGS]: { tags: {}, tags_all: { team: "a" } } };
  const edited = async (text: string) =>
    (await accept({ "app/main.tf": text }, state, { tags: { team: "b" } })).edited["app/main.tf"];
  expect(await edited(code)).toBe(code.replace("= 1\n", '= 1\n\n  tags = {\n    team = "b"\n  }\n'));
  const alone = code.replace(/resource "aws_vpc".*/, "");
  expect(await edited(alone)).toBe(alone.replace('team = "a"', 'team = "b"'));
});

test("a policy that is a file of its own is rewritten, in the file's indentation", async () => {
  const policy = (...Action: string[]) =>
    `${JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action }] }, null, 4)}\n`;
  const { edited, excerpts } = await accept(
    { "app/main.tf": 'resource "aws_iam_policy" "it" {\n  policy = file("it.json")\n}\n', "app/it.json": policy("a") },
    { "aws_iam_policy.it": { policy: policy("a") } },
    { policy: policy("a", "b").replace(/\s/g, "") },
  );
  expect(edited).toEqual({ "app/it.json": policy("a", "b") });
  expect(excerpts![0]!.after).toContain('"b"');
});

test("a route's old target goes with the new one, although no provider says that they conflict", async () => {
  const code = (target: string) => `resource "aws_route" "it" {\n  route_table_id = "t"\n  ${target}\n}\n`;
  const { edited, subjects } = await accept(
    { "app/main.tf": code('nat_gateway_id = "nat"') },
    { "aws_route.it": { route_table_id: "t", nat_gateway_id: "nat", gateway_id: "" } },
    { gateway_id: "igw" },
    { fields: ["gateway_id"], id: "t_" },
  );
  expect(edited["app/main.tf"]).toBe(code('gateway_id     = "igw"'));
  expect(subjects[0]!.changes.map(({ field }) => field)).toEqual(["gateway_id", "nat_gateway_id"]);
});

test("a secret that goes because it conflicts with the new value is masked", async () => {
  const {
    planning: _,
    edited,
    ...draft
  } = await accept(
    {
      "app/main.tf":
        'variable "nat" { sensitive = true }\nresource "aws_route" "it" {\n  route_table_id = "t"\n  nat_gateway_id = var.nat\n}\n',
      "app/terraform.tfvars": 'nat = "planted-nat"\n',
    },
    { "aws_route.it": { route_table_id: "t", nat_gateway_id: "planted-nat", gateway_id: "" } },
    { gateway_id: "igw" },
    { fields: ["gateway_id"], id: "t_" },
  );
  expect(Object.values(edited).join()).toContain('"igw"');
  expect(draft.subjects[0]!.changes).toMatchObject([{ to: "igw" }, { field: "nat_gateway_id", sensitive: true }]);
  expect(JSON.stringify(draft)).not.toContain("planted");
});

test("a resource that falls back on the edited input keeps its value through an input of its own", async () => {
  const other = logs("coalesce(var.other, var.days)").replace('"it"', '"other"');
  const { edited, shared } = await accept(
    {
      "app/main.tf": 'module "m" {\n  source = "./m"\n}\n',
      "app/m/main.tf": `variable "days" { default = 14 }\nvariable "other" { default = null }\n${logs("var.days")}${other}`,
    },
    { [`module.m.${LOGS}`]: { retention_in_days: 14 }, "module.m.aws_cloudwatch_log_group.other": {} },
    { retention_in_days: 90 },
  );
  expect(edited).toEqual({ "app/main.tf": 'module "m" {\n  source = "./m"\n  days   = 90\n  other  = 14\n}\n' });
  expect(shared).toEqual([]);
});

test("a value that a variable's validation forbids is refused", async () => {
  const rule = '  validation {\n    condition     = var.days < 30\n    error_message = "Too long."\n  }\n';
  const files = {
    "app/main.tf": `variable "days" {\n${rule}}\n${logs("var.days")}`,
    "app/terraform.tfvars": "days = 14",
  };
  await expect(acceptDays(files)).rejects.toThrow(/breaks a validation of var.days\. See app\/main.tf:2\.$/);
});

test("a secret stays out of the code and the preview, and the plan says that it is left", async () => {
  const draft = await accept(
    { "app/main.tf": logs("14") },
    { [LOGS]: { retention_in_days: 14, tags: {} } },
    { retention_in_days: 90, tags: { Password: "planted-hunter2" } },
  );
  expect(draft.edited).toEqual({ "app/main.tf": logs("90") });
  expect(draft.handEdits).toEqual([`${LOGS}: tags.Password`]);
  expect(JSON.stringify({ ...draft, planning: null })).not.toContain("hunter2");
});

test("a secret that is left is pointed out at the caller's line, not in the module", async () => {
  const { warnings } = await accept(
    {
      "app/main.tf": 'module "m" {\n  source = "./m"\n  tags   = { Password = "planted-old" }\n}\n',
      "app/m/main.tf": `variable "tags" {}\n${logs("14\n  tags = var.tags")}`,
    },
    { [`module.m.${LOGS}`]: { retention_in_days: 14, tags: { Password: "planted-old" } } },
    { retention_in_days: 90, tags: { Password: "planted-new" } },
  );
  expect(warnings).toContain(
    "Suture never writes a secret into code, and tags.Password holds one. Revert it, or update the secret yourself. See app/main.tf:3.",
  );
});

test("a plan from before the proof keeps its own edit, as long as that settles the drift", async () => {
  const module = `variable "days" { default = 14 }\n${logs("var.days")}`;
  const target = `module.m.${LOGS}`;
  const {
    planning,
    handEdits: _,
    ...draft
  } = await accept(
    { "app/main.tf": 'module "m" {\n  source = "./m"\n}\n', "app/m/main.tf": module },
    { [target]: { retention_in_days: 14 } },
    { retention_in_days: 90 },
  );
  const start = module.indexOf("14");
  const recheck = (text: string) => {
    const operation: any = {
      ...draft.operation,
      files: [{ path: "app/m/main.tf", splices: [{ start, end: start + 2, text }] }],
    };
    const plan: any = { ...draft, id: "plan", kind: "accept", request: { targets: [{ target }] }, operation };
    return recheckEdit(plan, operation, planning);
  };
  expect(await recheck("90")).toMatch(/^[\da-f]{40}$/);
  await expect(recheck("60")).rejects.toThrow("would still differ");
});

describe("a policy document", () => {
  const READ = `  statement {
    sid       = "Read"
    actions   = ["s3:GetObject", "s3:ListBucket"]
    resources = [local.bucket, "\${local.bucket}/&{aws:username}"]

    principals {
      type        = "AWS"
      identifiers = ["111111111111"]
    }
  }
`;
  const SEND = "\n  statement {\n    actions = var.sending\n  }\n";
  const code = (body: string) => `variable "sending" {}
locals { bucket = "arn:b" }
resource "aws_iam_policy" "it" { policy = data.aws_iam_policy_document.it.json }
data "aws_iam_policy_document" "it" {\n${body}}\n`;
  const read = {
    Sid: "Read",
    Effect: "Allow",
    Action: ["s3:GetObject", "s3:ListBucket"],
    Resource: ["arn:b", "arn:b/${aws:username}"],
    Principal: { AWS: "arn:aws:iam::111111111111:root" },
  };
  const send = { Effect: "Allow", Action: ["sqs:Send"] };
  const policy = (Statement: object[]) => ({ policy: JSON.stringify({ Version: "2012-10-17", Statement }) });
  const acceptPolicy = async (live: object[], body = READ + SEND) => {
    const files = { "app/main.tf": code(body), "app/terraform.tfvars": 'sending = ["sqs:Send"]\n' };
    return (await accept(files, { "aws_iam_policy.it": policy([read, send]) }, policy(live))).edited;
  };

  test("takes several changes to one statement, and keeps its references and spellings", async () => {
    const changed = {
      ...read,
      Effect: "Deny",
      Action: ["s3:GetObject", "s3:PutObject"],
      Resource: ["arn:b", "arn:c/${aws:userid}"],
      Principal: { AWS: [read.Principal.AWS, "arn:role"], Service: "logs" },
      Condition: { Bool: { "aws:SecureTransport": false } },
    };
    expect(await acceptPolicy([changed, send])).toEqual({
      "app/main.tf": code(`  statement {
    sid       = "Read"
    actions   = ["s3:GetObject", "s3:PutObject"]
    resources = [local.bucket, "arn:c/&{aws:userid}"]
    effect    = "Deny"

    principals {
      type        = "AWS"
      identifiers = ["111111111111", "arn:role"]
    }

    principals {
      type        = "Service"
      identifiers = ["logs"]
    }

    condition {
      test     = "Bool"
      variable = "aws:SecureTransport"
      values   = ["false"]
    }
  }
${SEND}`),
    });
  });

  test("loses a statement or a principal, gains a statement, and follows a variable", async () => {
    const admin = { Effect: "Allow", Action: "*", Resource: "*" };
    const added = '\n  statement {\n    effect    = "Allow"\n    actions   = ["*"]\n    resources = ["*"]\n  }\n';
    expect(await acceptPolicy([read, admin])).toEqual({ "app/main.tf": code(READ + added) });
    expect(
      await acceptPolicy([
        { ...read, Principal: undefined },
        { ...send, Action: ["sqs:Send", "sqs:Purge"] },
      ]),
    ).toEqual({
      "app/main.tf": code(READ.replace(/\n {4}principals[^}]*}\n/, "") + SEND),
      "app/terraform.tfvars": 'sending = ["sqs:Send", "sqs:Purge"]\n',
    });
  });

  test("loses a generated statement at its source, and is left to a person where one is merged in", async () => {
    const dynamic =
      '  dynamic "statement" {\n    for_each = var.sending\n    content {\n      actions = [statement.value]\n    }\n  }\n';
    expect(await acceptPolicy([read], READ + dynamic)).toEqual({ "app/terraform.tfvars": "sending = []\n" });
    const merged = `  source_policy_documents = [jsonencode(${JSON.stringify({ Statement: [send] })})]\n`;
    await expect(acceptPolicy([read], merged + READ)).rejects.toThrow(/JSON text that app\/main.tf:5 merges in/);
  });
});
