/** The policies of secrets and repositories, and the ways in to a function. */
import { at, blocks, compact, text } from "../../../drift/attributes";
import { policyDelta } from "../../../drift/rules/policy";
import { unsetIfEmpty } from "../mapping";
import type { PartReader } from "./types";

export const POLICY = { name: "policy", rule: "policy", take: unsetIfEmpty } satisfies PartReader;

export const SECRET_POLICY: PartReader = {
  ...POLICY,
  events: ["PutResourcePolicy"],
  permissions: ["secretsmanager:GetResourcePolicy"],
  read: async (api, SecretId) => ({
    policy: (await api.call("secretsmanager", "GetResourcePolicy", { SecretId })).ResourcePolicy ?? "",
  }),
};

export const REPOSITORY_POLICY: PartReader = {
  ...POLICY,
  events: ["SetRepositoryPolicy"],
  permissions: ["ecr:GetRepositoryPolicy"],
  read: async (api, repositoryName) => ({
    policy: (await api.find("ecr", "GetRepositoryPolicy", { repositoryName }))?.policyText ?? "",
  }),
};

/** Each statement of the function's policy is one permission, named by its Sid. */
export const FUNCTION_PERMISSIONS: PartReader = {
  name: "permissions",
  rule: "set",
  itemKey: (statement) => text(at(statement, "Sid")),
  events: ["AddPermission"],
  permissions: ["lambda:GetPolicy"],
  async read(api, FunctionName) {
    const reply = await api.find("lambda", "GetPolicy", { FunctionName });
    return { permissions: blocks(policyDelta(null, reply?.Policy).added) };
  },
};

/** The URL itself is left out: with no authorization, knowing it is enough to call the function. */
export const FUNCTION_URL: PartReader = {
  name: "function_url",
  rule: "set",
  events: ["CreateFunctionUrlConfig", "UpdateFunctionUrlConfig"],
  permissions: ["lambda:GetFunctionUrlConfig"],
  async read(api, FunctionName) {
    const raw = await api.find("lambda", "GetFunctionUrlConfig", { FunctionName });
    return { function_url: raw ? [compact({ authorization_type: raw.AuthType })] : [] };
  },
};
