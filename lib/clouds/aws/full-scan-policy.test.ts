import { expect, test } from "vitest";
import { awsFullScanPolicy } from "./full-scan-policy";
import { awsPolicy } from "./policies";

const denied = awsFullScanPolicy().Statement.flatMap(({ Effect, Action }) => (Effect === "Deny" ? Action : []));

test("it denies reads of data, and nothing that a sweep, a revert or a common refresh calls", () => {
  expect(denied).toEqual(
    expect.arrayContaining(["s3:GetObject", "secretsmanager:GetSecretValue", "dynamodb:Scan", "logs:GetLogEvents"]),
  );
  const needed = [
    ...[awsPolicy("read"), awsPolicy("write")].flatMap(({ Statement }) => Statement.flatMap(({ Action }) => Action)),
    ...["lambda:GetFunction", "lambda:GetLayerVersion", "ssm:GetParameter", "cognito-idp:AdminGetUser"],
  ];
  expect(denied.filter((action) => needed.includes(action))).toEqual([]);
});

test("it keeps to its partition, and fits in a managed policy", () => {
  const text = JSON.stringify(awsFullScanPolicy("aws-us-gov"));
  expect(text).toContain(
    '"NotResource":["arn:aws-us-gov:s3:::*.tfstate*","arn:aws-us-gov:s3:::*/AWSLogs/*/CloudTrail/*.json.gz"]',
  );
  expect(text).toContain('["sqs:ReceiveMessage"],"NotResource":["arn:aws-us-gov:sqs:*:*:suture-events"]');
  expect(text).not.toContain("arn:aws:");
  expect(text.length).toBeLessThan(6144);
});
