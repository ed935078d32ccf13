import { expect, test } from "vitest";
import { importOf } from "./pending-imports";

const UNMANAGED = { type: "", status: "unmanaged" as const, changes: [] };
const QUEUE = "crn:aws:123456789012:eu-west-1:aws_sqs_queue:jobs";
const URL = "https://sqs.eu-west-1.amazonaws.com/123456789012/jobs";
const SERVICE = "crn:aws:123456789012:eu-west-1:aws_ecs_service:arn:aws:ecs:eu-west-1:123456789012:service/main/web";

test.each([
  ["a queue by its URL", QUEUE, { type: "aws_sqs_queue", id: URL }, true],
  ["a service by the end of its ARN", SERVICE, { type: "aws_ecs_service", id: "main/web" }, true],
  [
    "a global resource from any region",
    "crn:aws:1::aws_iam_role:a",
    { type: "aws_iam_role", id: "a", region: "x" },
    true,
  ],
  ["no queue whose name only ends alike", QUEUE, { type: "aws_sqs_queue", id: URL.replace("jobs", "old-jobs") }, false],
  ["no namesake in another region", QUEUE, { type: "aws_sqs_queue", id: "jobs", region: "us-east-1" }, false],
  ["no namesake in another account", QUEUE, { type: "aws_sqs_queue", id: "jobs", account: "210987654321" }, false],
  ["no parent of the part that it imports", QUEUE, { type: "aws_sqs_queue_policy", id: URL }, false],
])("an import block names %s", (_, crn, pending, expected) => {
  expect(importOf({ ...UNMANAGED, crn }, [pending])).toBe(expected ? pending : undefined);
});

test("an import block names a listed resource by its identity's values, in any order", () => {
  const identity = { account_id: "1", name: "nightly", event_bus_name: "orders" };
  const rule = { ...UNMANAGED, crn: "crn:aws:1:x:aws_rule:orders/nightly", importAs: { identity } };
  const imports = ["nightly,other", "nightly,orders"].map((id) => ({ type: "aws_rule", id }));
  expect(importOf(rule, imports)).toBe(imports[1]);
});
