import { expect, test } from "vitest";
import { severityOf, type SeverityRule } from "./severity";
import type { FieldChange, ResourceResult } from "./types";

const allow = (rest: object) => ({ Effect: "Allow", Action: "s3:GetObject", ...rest });
const blocked = { action: "deny", cidr_block: "0.0.0.0/0" };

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
  ["aws_eks_cluster", "vpc_config.endpoint_public_access", { declared: false, live: true }, "critical"],
  ["aws_eks_cluster", "vpc_config.endpoint_public_access", { declared: true, live: false }, "medium"],
  ["aws_eks_cluster", "vpc_config.public_access_cidrs", { added: ["0.0.0.0/0"] }, "critical"],
  ["aws_eks_cluster", "enabled_cluster_log_types", { live: ["api"], added: [], removed: ["audit"] }, "high"],
  ["aws_eks_cluster", "enabled_cluster_log_types", { live: ["api"], added: ["api"], removed: [] }, "medium"],
  ["aws_route", "gateway_id", { declared: null, live: "igw-1" }, "critical"],
  ["aws_route", "gateway_id", { declared: "igw-1", live: "igw-2" }, "medium"],
  ["aws_route", "egress_only_gateway_id", { declared: null, live: "eigw-1" }, "medium"],
  ["aws_route_table", "route", { added: [{ cidr_block: "0.0.0.0/0", gateway_id: "igw-1" }] }, "critical"],
  ["aws_route_table", "route", { added: [{ cidr_block: "0.0.0.0/0", nat_gateway_id: "nat-1" }] }, "medium"],
  ["azurerm_resource_group", "role_assignments", { added: [{ role: "Owner" }] }, "high"],
  ["azurerm_network_security_group", "security_rule", { added: [{ source_address_prefix: "*" }] }, "critical"],
  ["azurerm_route", "next_hop_type", { declared: "VirtualAppliance", live: "Internet" }, "critical"],
  ["aws_network_acl", "ingress", { added: [{ action: "allow", cidr_block: "0.0.0.0/0" }] }, "critical"],
  ["aws_network_acl", "ingress", { declared: [], live: [blocked], added: [blocked] }, "medium"],
  ["google_compute_firewall", "source_ranges", { added: ["0.0.0.0/0"] }, "critical"],
  ["google_compute_firewall", "destination_ranges", { added: ["0.0.0.0/0"] }, "medium"],
  ["azurerm_network_security_rule", "source_address_prefix", { live: "*" }, "critical"],
  ["azurerm_network_security_rule", "source_port_range", { live: "*" }, "medium"],
  ["azurerm_storage_account", "public_network_access_enabled", { declared: false, live: true }, "critical"],
  ["google_storage_bucket", "public_access_prevention", { declared: "enforced", live: "inherited" }, "critical"],
  ["google_storage_bucket", "public_access_prevention", { declared: "inherited", live: "enforced" }, "medium"],
  ["google_storage_bucket_iam_binding", "members", { added: ["allUsers"] }, "critical"],
  ["google_project_iam_binding", "members", { added: ["user:a@example.com"] }, "high"],
  ["aws_s3_bucket", "grant", { added: [{ uri: "http://acs.amazonaws.com/groups/global/AllUsers" }] }, "critical"],
  ["aws_lambda_function_url", "authorization_type", { declared: "AWS_IAM", live: "NONE" }, "critical"],
  ["aws_key_pair", "public_key", {}, "medium"],
  ["aws_kms_key", "is_enabled", { declared: true, live: false }, "high"],
  ["aws_kms_key", "is_enabled", { declared: false, live: true }, "medium"],
  ["aws_cloudtrail", "enable_logging", { declared: true, live: false }, "high"],
  ["aws_cloudtrail", "enable_logging", { declared: false, live: true }, "medium"],
  ["aws_lb", "access_logs.enabled", { declared: true, live: false }, "high"],
  ["aws_cloudfront_distribution", "logging_config", { declared: [{ bucket: "logs" }], live: [] }, "high"],
  ["google_logging_project_sink", "disabled", { declared: false, live: true }, "high"],
  ["aws_cloudwatch_log_group", "retention_in_days", { declared: 30, live: 0 }, "medium"],
  ["aws_cognito_user_pool", "login_enabled", { declared: true, live: false }, "medium"],
  ["aws_s3_bucket_versioning", "versioning_configuration.status", { declared: "Enabled", live: "Suspended" }, "high"],
  ["any_cluster", "network", { declared: [], live: [{ public_access: true }] }, "critical"],
  ["aws_sqs_queue", "visibility_timeout_seconds", { declared: 30, live: 0 }, "medium"],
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

test("an unmanaged resource that is public is critical", () => {
  const exposure = "Its policy allows everyone.";
  expect(severityOf({ type: "aws_s3_bucket", status: "unmanaged", exposure, changes: [] }).severity).toBe("critical");
});

test("the most specific of an admin's rules decides, in any order", () => {
  const rules: SeverityRule[] = [
    { type: "aws_iam_*", field: "*", severity: "critical" },
    { type: "aws_iam_*", field: "tags.*", severity: "medium" },
  ];
  const rate = (type: string, field: string, given: SeverityRule[]) =>
    severityOf({ type, status: "drift", changes: [] }, { field, declared: 1, state: 1, live: 2, cause: "cloud" }, given)
      .severity;
  for (const given of [rules, rules.toReversed()]) {
    expect(rate("aws_iam_role", "path", given)).toBe("critical");
    expect(rate("aws_iam_role", "tags.Team", given)).toBe("medium");
    expect(rate("aws_vpc", "tags.Team", given)).toBe("low");
  }
});
