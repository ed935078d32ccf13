/** Two stacks in one bucket: `app` has every parent and some parts, and `extras` has more parts of the same parents. */
import { join } from "node:path";
import { filesIn, type Moto, tempRepository, terraformIn } from "../../support";
import type { Interceptor } from "../../support/proxy";
import { sdkCaller } from "../clouds/aws/changes";

export const STATES = "parts-states";

/** An empty archive, with a comment that sets it apart. */
export const archive = (comment: string) =>
  Buffer.concat([
    Buffer.from("504b0506".padEnd(40, "0"), "hex"),
    Buffer.from([comment.length, 0]),
    Buffer.from(comment),
  ]);

const settings = (name: string) => `terraform {
  backend "s3" {
    bucket         = "${STATES}"
    key            = "${name}.tfstate"
    region         = "us-east-1"
    use_path_style = true
  }
}
provider "aws" {
  region            = "us-east-1"
  s3_use_path_style = true
  ignore_tags {
    keys = ["FleetOwner"]
  }
}
`;

const extras = (id: (address: string) => string) => `
locals {
  sharing = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Sid = "Share", Effect = "Allow", Action = "*", Principal = { AWS = "arn:aws:iam::123456789012:root" } }]
  })
}
resource "aws_vpc_security_group_ingress_rule" "there" {
  security_group_id = "${id("aws_security_group.it")}"
  ip_protocol       = "tcp"
  from_port         = 5432
  to_port           = 5432
  cidr_ipv4         = "10.0.0.0/8"
}
resource "aws_route" "there" {
  route_table_id         = "${id("aws_route_table.it")}"
  destination_cidr_block = "198.51.100.0/24"
  gateway_id             = "${id("aws_internet_gateway.it")}"
}
resource "aws_network_acl_rule" "there" {
  network_acl_id = "${id("aws_network_acl.it")}"
  rule_number    = 110
  protocol       = "tcp"
  from_port      = 443
  to_port        = 443
  rule_action    = "allow"
  cidr_block     = "10.0.0.0/8"
}
resource "aws_iam_policy_attachment" "there" {
  name       = "there"
  policy_arn = "${id("aws_iam_policy.it.there")}"
  roles      = ["app"]
  users      = ["deployer"]
  groups     = ["bare"]
}
resource "aws_iam_user_group_membership" "there" {
  user   = "deployer"
  groups = ["there"]
}
resource "aws_s3_bucket_policy" "there" {
  bucket = "parts-owned"
  policy = local.sharing
}
resource "aws_ecr_repository_policy" "there" {
  repository = "owned"
  policy     = local.sharing
}
resource "aws_lambda_permission" "there" {
  function_name = "owned"
  action        = "lambda:InvokeFunction"
  principal     = "events.amazonaws.com"
}
import {
  to = aws_cloudwatch_log_group.twice
  id = "twice"
}
resource "aws_cloudwatch_log_group" "twice" {
  name              = "twice"
  retention_in_days = 7
}
`;

/** SQS answers with compact JSON. moto adds spaces, which the provider plans to remove at every apply. */
export const compactRedrivePolicy: Interceptor = async ({ action }, forward) => {
  if (action !== "GetQueueAttributes") return undefined;
  const reply = await forward();
  const compact = (key: string, value: string) => (key === "RedrivePolicy" ? JSON.stringify(JSON.parse(value)) : value);
  return { ...reply, body: JSON.stringify(JSON.parse(String(reply.body), compact)) };
};

export async function applyEstate(moto: Moto) {
  const aws = sdkCaller(moto.config());
  await aws("s3", "CreateBucket", { Bucket: STATES });
  await aws("ssm", "PutParameter", { Name: "/shop/colour", Value: "green", Type: "String" });

  const repository = await tempRepository({
    ...filesIn(join(import.meta.dirname, "estate"), "app/"),
    "app/settings.tf": settings("app"),
    "app/function.zip": archive("first").toString(),
  });
  const folder = (name: string) => join(repository.path, name);
  const [app, other] = ["app", "extras"].map((name) => terraformIn(folder(name), { env: moto.env }));
  await app.init();
  await app.apply("-parallelism=100");

  const { resources } = JSON.parse(await app.exec("state", "pull"));
  const stored = new Map<string, any>(
    resources.flatMap(({ type, name, instances }) =>
      instances.map(({ index_key, attributes }) => [[type, name, index_key].filter(Boolean).join("."), attributes]),
    ),
  );
  const id = (address: string): string => stored.get(address).id;
  await repository.commit("Add more parts", { "extras/main.tf": settings("extras") + extras(id) });
  await other.init();
  await other.apply();
  return { repository, folder, app, aws, id };
}

export type Estate = Awaited<ReturnType<typeof applyEstate>>;
