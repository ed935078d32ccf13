import type { Json } from "../../base/json";
import type { Access } from "../account";
import { AWS_KINDS } from "./kinds";
import { AWS_PARENTS } from "./parts";

export interface IamPolicy {
  Version: "2012-10-17";
  Statement: {
    Sid: string;
    Effect: "Allow" | "Deny";
    Action: string[];
    Resource?: string;
    NotResource?: string[];
    Condition?: Json;
  }[];
}

/** For unmanaged resources, for who changed what, and for adding an organisation's accounts. */
const BESIDES_KINDS = [
  "cloudformation:ListStacks",
  "cloudformation:ListStackResources",
  "cloudtrail:LookupEvents",
  "organizations:ListAccounts",
];

const PART_READS = AWS_PARENTS.flatMap(({ parts }) =>
  parts.flatMap((part) => [...(part.permissions ?? []), ...(part.removal?.reads ?? [])]),
);
const PART_WRITES = AWS_PARENTS.flatMap(({ parts }) => parts.flatMap((part) => part.removal?.writes ?? []));

/** Exactly the calls that the kinds and their parts make. A revert reads too, so the write role needs both policies. */
export function awsPolicy(access: Access, partition = "aws"): IamPolicy {
  const needed = [
    ...AWS_KINDS.flatMap((kind) => kind.permissions[access] ?? []),
    ...(access === "read" ? [...BESIDES_KINDS, ...PART_READS] : PART_WRITES),
  ];
  const Action = [...new Set(needed)].filter((action) => action !== "iam:PassRole").sort();
  const domain = partition === "aws-cn" ? "amazonaws.com*" : "amazonaws.com";
  const keyUsers = ["ssm", "lambda", ...(access === "write" ? ["secretsmanager"] : [])];
  const keys = {
    Sid: "UseKeysThroughServices",
    Effect: "Allow" as const,
    Action: access === "read" ? ["kms:Decrypt"] : ["kms:Decrypt", "kms:Encrypt", "kms:GenerateDataKey"],
    Resource: `arn:${partition}:kms:*:*:key/*`,
    Condition: { StringLike: { "kms:ViaService": keyUsers.map((name) => `${name}.*.${domain}`) } },
  };
  // An instance with an encrypted volume does not start without it.
  const grants = {
    Sid: "StartEncryptedInstances",
    Effect: "Allow" as const,
    Action: ["kms:CreateGrant"],
    Resource: keys.Resource,
    Condition: { Bool: { "kms:GrantIsForAWSResource": "true" } },
  };
  const roles = {
    Sid: "PassRolesToServices",
    Effect: "Allow" as const,
    Action: ["iam:PassRole"],
    Resource: `arn:${partition}:iam::*:role/*`,
    Condition: {
      StringLike: { "iam:PassedToService": ["ec2", "ecs-tasks", "lambda"].map((name) => `${name}.${domain}`) },
    },
  };
  const calls = { Sid: access === "read" ? "Scan" : "Revert", Effect: "Allow" as const, Action, Resource: "*" };
  return { Version: "2012-10-17", Statement: access === "read" ? [calls, keys] : [calls, keys, grants, roles] };
}
