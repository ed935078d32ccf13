import { expect, test } from "vitest";
import { severityOf } from "./severity";
import type { FieldChange, ResourceResult } from "./types";

const allow = (rest: object) => ({ Effect: "Allow", Action: "s3:GetObject", ...rest });

test.each<[string, string, Partial<FieldChange>, string]>([
  ["aws_security_group", "ingress", { added: [{ from_port: 22, cidr_blocks: ["0.0.0.0/0"] }] }, "critical"],
  ["aws_security_group", "ingress", { added: ["tcp 22 from ::/0"] }, "critical"],
  ["aws_security_group", "ingress", { added: ["tcp 22 from 10.0.0.0/8"] }, "medium"],
  ["aws_security_group", "ingress", { added: [], removed: ["tcp 22 from 0.0.0.0/0"] }, "medium"],
  ["aws_security_group", "egress", { added: ["all to 0.0.0.0/0"] }, "medium"],
  ["aws_vpc_security_group_ingress_rule", "cidr_ipv4", { declared: "10.0.0.0/8", live: "0.0.0.0/0" }, "critical"],
  ["aws_db_instance", "publicly_accessible", { declared: false, live: true }, "critical"],
  ["aws_db_instance", "publicly_accessible", { declared: true, live: false }, "medium"],
  ["aws_s3_bucket_public_access_block", "block_public_policy", { declared: true, live: false }, "critical"],
  ["aws_s3_bucket_policy", "policy", { added: [allow({ Principal: { AWS: ["*"] } })] }, "critical"],
  [
    "aws_iam_role",
    "assume_role_policy",
    { added: [allow({ Principal: { AWS: "999999999999" }, Resource: "*" })] },
    "high",
  ],
  ["aws_iam_policy", "policy", { added: [], removed: [{ Effect: "Deny", Action: "*" }] }, "high"],
  ["aws_iam_policy", "policy", { added: [], removed: [allow({})] }, "medium"],
  ["aws_sqs_queue", "policy", { live: null, added: [], removed: [allow({})] }, "high"],
  ["aws_kms_key", "enable_key_rotation", { declared: true, live: false }, "high"],
  ["aws_security_group", "tags.Note", { live: "0.0.0.0/0" }, "low"],
])("%s %s %j is %s", (type, field, values, severity) => {
  const change: FieldChange = { field, declared: "a", state: "a", live: "b", cause: "cloud", ...values };
  expect(severityOf({ type, status: "drift", changes: [change] }, change).severity).toBe(severity);
});

test.each<[ResourceResult["status"], string, string]>([
  ["missing", "aws_instance", "high"],
  ["missing", "aws_s3_bucket_public_access_block", "critical"],
  ["orphaned", "aws_instance", "low"],
  ["unmanaged", "aws_instance", "low"],
])("a %s %s is %s", (status, type, severity) => {
  expect(severityOf({ type, status, changes: [] }).severity).toBe(severity);
});
