import { describe, expect, test } from "vitest";
import { stepsOf } from "../../components/inspector/steps";
import type { Json } from "../base/json";
import { memoryTree } from "../code/hcl/fixtures/memory-tree";
import type { Range } from "../code/hcl/types";
import { parseValuePath } from "../code/hcl/value-path";
import { loadConfiguration } from "../code/load";
import { assembleReport } from "../report/assemble";
import { primaryLocation } from "../report/observations";
import { formatText } from "../report/text";
import { placesOf } from "../scan/publish/publish";
import type { Difference } from "./difference";
import { traceOf } from "./trace";

const MODULE = `variable "name" {}
variable "delay" { default = 0 }
variable "tags" { default = {} }
variable "logs" { default = null }
variable "subnet" {}
variable "listeners" {}
variable "rules" { type = map(object({ port = number, ranges = list(string), note = optional(string, "none") })) }
variable "trusted" {}
data "aws_iam_policy_document" "trust" {
  dynamic "statement" {
    for_each = var.trusted
    content {
      sid     = statement.key
      actions = ["sts:AssumeRole"]
      principals {
        type        = "AWS"
        identifiers = statement.value
      }
    }
  }
}
resource "a" "b" {
  name   = "app-\${var.name}"
  delay  = var.delay
  fixed  = 7
  status = var.listeners.web.protocol == "HTTP" ? "plain" : "secure"
  subnet = var.subnet
  tags   = merge({ Module = "m" }, var.tags)
  port   = try(var.listeners.web.port, 80)
  cipher = lookup(var.listeners.web, "cipher", "old")
  trust  = data.aws_iam_policy_document.trust.json
  dynamic "logs" {
    for_each = var.logs == null ? [] : [var.logs]
    content { bucket = logs.value }
  }
  dynamic "ingress" {
    for_each = { for key, rule in var.rules : key => rule }
    content {
      description = ingress.value.note
      port        = ingress.value.port
      cidr_blocks = ingress.value.ranges
    }
  }
}`;

const root = (source: string) => `module "m" {
  source = "${source}"
  name   = "shop"
  subnet = c.d.id
  listeners = {
    web = { protocol = "HTTP" }
  }
  rules = {
    ssh = { port = 22, ranges = ["10.0.0.0/8"] }
    web = {
      port = 443
      ranges = [
        "10.1.0.0/16",
        "10.2.0.0/16",
      ]
    }
  }
  trusted = {
    Ci = [
      "arn:ci",
      "arn:deploy",
    ]
  }
}
resource "c" "d" {
  ingress {
    description = "first"
    port        = 22
  }
  ingress {
    description = "second"
    port        = 443
  }
  policy = jsonencode({
    Statement = [
      { Effect = "Allow", Action = "s3:Get" },
      {
        Effect   = "Allow"
        Action   = "sqs:Send"
        Resource = "jobs"
      },
    ]
  })
}`;

/** The line that the finding opens at, after checking that the screen and the terminal name it too. */
async function opensAt(source: string, address: string, field: string, values: Partial<Difference> = {}) {
  const files = { "main.tf": root(source), "m/main.tf": MODULE };
  const fetchModule = async () => ({ tree: memoryTree({ "main.tf": MODULE }), dir: "." });
  const configuration = await loadConfiguration(memoryTree(files), ".", { fetchModule });
  const declared = (await configuration.evaluate({ state: [{ address: "c.d", attributes: { id: "s" } }] })).resources;
  const plain = { field, declared: null, state: null, live: null, cause: "cloud", ...values } as const;
  const trail = traceOf({ ...plain, trace: () => declared.get(address)!.trace(parseValuePath(field)) })!;
  const ranges = [trail.source, ...[...trail.origins, ...trail.trail].flatMap(({ range }) => range ?? [])];
  const place = (range: Range) => [range, { file: range.file, line: range.line, commit: null }] as const;
  const change = { ...plain, ...placesOf(trail, new Map(ranges.map(place))) };
  const resource = { address, type: "a", status: "drift" as const, changes: [change] };

  const { file, line } = primaryLocation({ resource, change })!;
  const { steps, initial } = stepsOf(resource, change);
  expect(steps[initial]).toMatchObject({ file, line });
  const report = assembleReport({ stackName: "s", resources: [resource], mode: "full", startedAt: "" });
  expect(/\S+\.tf:\d+/.exec(formatText(report))![0]).toBe(`${file}:${line}`);
  return files[file as keyof typeof files].split("\n")[line - 1]!.trim().replace(/ +/g, " ");
}

const delta = (removed: Json[], added: Json[]) => ({ declared: [], removed, added });
const rule = (port: number, range: string, description = "none") => ({ port, cidr_blocks: [range], description });
const policy = (...Statement: Json[]) => JSON.stringify({ Version: "2012-10-17", Statement });
const trust = (...AWS: string[]) => ({ Sid: "Ci", Effect: "Allow", Action: "sts:AssumeRole", Principal: { AWS } });
const CALL = 'module "m" {';

describe.each(["./m", "acme/m/aws"])("a finding in the module %s", (source) => {
  test.each<[string, string, Partial<Difference>, string]>([
    ["a name that is built from an input", "name", {}, 'name = "shop"'],
    ["a reference that the call passes", "subnet", {}, "subnet = c.d.id"],
    ["a literal that an input chooses", "status", {}, 'web = { protocol = "HTTP" }'],
    ["a variable's default", "delay", {}, CALL],
    ["a new tag", "tags.New", {}, CALL],
    ["a block that is switched off", "logs[0].bucket", {}, CALL],
    ["an attribute that nothing sets", "other", {}, CALL],
    ["what try() falls back on", "port", {}, 'web = { protocol = "HTTP" }'],
    ["what lookup() falls back on", "cipher", {}, 'web = { protocol = "HTTP" }'],
    ["an added rule", "ingress", delta([], [rule(25, "0.0.0.0/0")]), "rules = {"],
    ["a removed rule", "ingress", delta([rule(22, "10.0.0.0/8")], []), 'ssh = { port = 22, ranges = ["10.0.0.0/8"] }'],
    ["a removed range", "ingress", delta([rule(443, "10.2.0.0/16")], []), '"10.2.0.0/16",'],
    ["a changed range", "ingress", delta([rule(443, "10.2.0.0/16")], [rule(443, "0.0.0.0/0")]), '"10.2.0.0/16",'],
    ["an optional() default", "ingress", delta([rule(443, "10.1.0.0/16")], [rule(443, "10.1.0.0/16", "x")]), "web = {"],
    ["a changed principal", "trust", { live: policy(trust("arn:ci", "arn:other")) }, '"arn:deploy",'],
    ["an added principal", "trust", { live: policy(trust("arn:ci", "arn:deploy", "arn:other")) }, "Ci = ["],
    ["an added statement", "trust", { live: policy(trust("arn:ci", "arn:deploy"), { Action: "*" }) }, "trusted = {"],
  ])("opens in the caller for %s", async (_, field, values, line) => {
    expect(await opensAt(source, "module.m.a.b", field, values)).toBe(line);
  });

  test("opens inside it only for what a local module fixes", async () => {
    expect(await opensAt(source, "module.m.a.b", "fixed")).toBe(source === "./m" ? "fixed = 7" : CALL);
  });
});

const second = { description: "second", port: 443 };
const [reading, sending] = [
  { Effect: "Allow", Action: "s3:Get" },
  { Effect: "Allow", Action: "sqs:Send", Resource: "jobs" },
];
const edited = (...statements: Json[]) => ({ declared: policy(reading, sending), live: policy(...statements) });

test.each<[string, string, Partial<Difference>, string]>([
  ["an added block at the set", "ingress", delta([], [{ port: 25 }]), "ingress {"],
  ["a changed block at its literal", "ingress", delta([second], [{ ...second, port: 8443 }]), "port = 443"],
  [
    "an encoded statement at its literal",
    "policy",
    edited(reading, { ...sending, Resource: "*" }),
    'Resource = "jobs"',
  ],
  ["a lost statement at itself", "policy", edited(sending), '{ Effect = "Allow", Action = "s3:Get" },'],
  ["an added statement at the list", "policy", edited(reading, sending, { Action: "*" }), "Statement = ["],
  ["an unset attribute at its block", "other", {}, 'resource "c" "d" {'],
])("a finding in the root opens for %s", async (_, field, values, line) => {
  expect(await opensAt("./m", "c.d", field, values)).toBe(line);
});
