/** The calls that remove a stray part, and that bring it back in an undo. Each leaves the parent's other parts alone. */
import { isBlank, type Json, type JsonObject } from "../../../base/json";
import { at, blocks, compact, record, strings, text } from "../../../drift/attributes";
import { canonical } from "../../../drift/rules";
import type { Removal } from "../../part";
import type { CloudCall, RevertRequest } from "../../revert";
import type { Aws } from "../api";
import { decodeDocument, iamCall } from "../kinds/iam-principals";
import { documentText, plain } from "../mapping";
import { step } from "../steps";

type Holder = "Role" | "User" | "Group";

const GONE = ["NoSuchEntityException"];

function eachItem(
  request: RevertRequest,
  field: string,
  remove: (item: string) => CloudCall,
  restore: (item: string) => CloudCall,
): CloudCall[] {
  const { extra, lacking } = request.delta(field);
  return [...strings(lacking).map(restore), ...strings(extra).map(remove)];
}

export const inlinePolicies = (holder: Holder): Removal<Aws> => ({
  reads: [`iam:Get${holder}Policy`],
  writes: [`iam:Delete${holder}Policy`, `iam:Put${holder}Policy`],
  async read(api, id, fields) {
    const read = async (PolicyName: string): Promise<[string, string]> => {
      const reply = await (holder === "Role"
        ? api.call("iam", "GetRolePolicy", { RoleName: id, PolicyName })
        : holder === "User"
          ? api.call("iam", "GetUserPolicy", { UserName: id, PolicyName })
          : api.call("iam", "GetGroupPolicy", { GroupName: id, PolicyName }));
      return [PolicyName, decodeDocument(reply.PolicyDocument)];
    };
    const names =
      holder === "Role"
        ? await api.all("iam", "ListRolePolicies", { RoleName: id }, (page) => page.PolicyNames)
        : blocks(fields.inline_policy).map(({ name }) => text(name));
    return {
      inline_policy: names.map((name) => ({ name })),
      documents: Object.fromEntries(await Promise.all(names.map(read))),
    };
  },
  calls(request) {
    const named = (PolicyName: string): JsonObject => ({ [`${holder}Name`]: request.id, PolicyName });
    const documentOf = (name: string): Json =>
      record(request.earlier.documents)[name] ??
      request.leaveToProvider(`The text of the policy ${name} is not at hand.`);
    return eachItem(
      request,
      "inline_policy",
      (name) => iamCall(`Delete${holder}Policy`, named(name), `Delete the inline policy ${name}`, GONE),
      (name) =>
        iamCall(
          `Put${holder}Policy`,
          { ...named(name), PolicyDocument: documentOf(name) },
          `Put the inline policy ${name} back`,
        ),
    );
  },
});

export const attachments = (holder: Holder): Removal<Aws> => ({
  writes: [`iam:Detach${holder}Policy`, `iam:Attach${holder}Policy`],
  calls(request) {
    const named = (PolicyArn: string): JsonObject => ({ [`${holder}Name`]: request.id, PolicyArn });
    return eachItem(
      request,
      "managed_policy_arns",
      (arn) => iamCall(`Detach${holder}Policy`, named(arn), `Detach ${arn}`, GONE),
      (arn) => iamCall(`Attach${holder}Policy`, named(arn), `Attach ${arn}`),
    );
  },
});

export const memberships = (field: "groups" | "users"): Removal<Aws> => ({
  writes: ["iam:RemoveUserFromGroup", "iam:AddUserToGroup"],
  calls(request) {
    const pair = (other: string) =>
      field === "groups" ? { UserName: request.id, GroupName: other } : { UserName: other, GroupName: request.id };
    return eachItem(
      request,
      field,
      (other) =>
        iamCall(
          "RemoveUserFromGroup",
          pair(other),
          `Take ${pair(other).UserName} out of ${pair(other).GroupName}`,
          GONE,
        ),
      (other) => iamCall("AddUserToGroup", pair(other), `Add ${pair(other).UserName} to ${pair(other).GroupName}`),
    );
  },
});

/** A deleted key could not be brought back, so a revert sees only the active ones, and deactivates them. */
export const accessKeys: Removal<Aws> = {
  writes: ["iam:UpdateAccessKey"],
  whenDone: "The key is inactive already, and Suture never deletes one. Delete it by hand.",
  async read(api, UserName) {
    const keys = await api.all("iam", "ListAccessKeys", { UserName }, (page) => page.AccessKeyMetadata);
    return { access_keys: keys.filter(({ Status }) => Status === "Active").map((key) => key.AccessKeyId!) };
  },
  calls(request) {
    const set = (Status: string, verb: string) => (AccessKeyId: string) =>
      iamCall("UpdateAccessKey", { UserName: request.id, AccessKeyId, Status }, `${verb} the key ${AccessKeyId}`);
    return eachItem(request, "access_keys", set("Inactive", "Deactivate"), set("Active", "Activate"));
  },
};

function policy(
  writes: string[],
  put: (id: string, document: string) => CloudCall,
  remove: (id: string) => CloudCall,
): Removal<Aws> {
  return {
    writes,
    calls: ({ id, value }) => [isBlank(value("policy")) ? remove(id) : put(id, documentText(value("policy")))],
  };
}

export const bucketPolicy = policy(
  ["s3:PutBucketPolicy", "s3:DeleteBucketPolicy"],
  (Bucket, Policy) => step("s3", "PutBucketPolicy", { Bucket, Policy }, "Set the policy"),
  (Bucket) => step("s3", "DeleteBucketPolicy", { Bucket }, "Delete the policy"),
);

export const secretPolicy = policy(
  ["secretsmanager:PutResourcePolicy", "secretsmanager:DeleteResourcePolicy"],
  (SecretId, ResourcePolicy) =>
    step("secretsmanager", "PutResourcePolicy", { SecretId, ResourcePolicy }, "Set the policy"),
  (SecretId) => step("secretsmanager", "DeleteResourcePolicy", { SecretId }, "Delete the policy"),
);

export const repositoryPolicy = policy(
  ["ecr:SetRepositoryPolicy", "ecr:DeleteRepositoryPolicy"],
  (repositoryName, policyText) => step("ecr", "SetRepositoryPolicy", { repositoryName, policyText }, "Set the policy"),
  (repositoryName) =>
    step("ecr", "DeleteRepositoryPolicy", { repositoryName }, "Delete the policy", [
      "RepositoryPolicyNotFoundException",
    ]),
);

export const functionPermissions: Removal<Aws> = {
  writes: ["lambda:RemovePermission"],
  calls({ id: FunctionName, delta, refuse }) {
    const { extra, lacking } = delta("permissions");
    if (lacking.length > 0) refuse("Lambda does not take a statement back as it was. Add the permission by hand.");
    return blocks(extra).map(({ Sid: StatementId }) =>
      step("lambda", "RemovePermission", { FunctionName, StatementId }, `Remove the permission ${text(StatementId)}`, [
        "ResourceNotFoundException",
      ]),
    );
  },
};

/** For a call that replaces a whole list: the items as the API gave them, less the extra ones, with the lacking ones. */
function wholeList(
  request: RevertRequest,
  field: string,
  path: string,
  keyOf: (item: Json) => string,
  rawKeyOf: (raw: Json) => string,
): Json[] {
  const { extra, lacking } = request.delta(field);
  const among = (items: Json[]) => (raw: Json) => items.map(keyOf).includes(rawKeyOf(raw));
  const listIn = (attributes: RevertRequest["live"]): Json[] => blocks(at(attributes, `${field}_raw.${path}`));
  const restored = listIn(request.earlier).filter(among(lacking));
  if (restored.length < lacking.length || listIn(request.live).filter(among(extra)).length < extra.length)
    request.leaveToProvider(`Not all of ${field} is at hand.`);
  return [...listIn(request.live).filter((raw) => !among([...extra, ...lacking])(raw)), ...restored];
}

export const grants: Removal<Aws> = {
  writes: ["s3:PutBucketAcl"],
  async read(api, Bucket) {
    const { Owner, Grants } = await api.call("s3", "GetBucketAcl", { Bucket });
    return { grant_raw: plain({ Owner, Grants }) };
  },
  calls(request) {
    const keyOf = (raw: Json): string =>
      canonical(compact({ id: at(raw, "Grantee.ID"), uri: at(raw, "Grantee.URI"), permission: at(raw, "Permission") }));
    const Grants = wholeList(request, "grant", "Grants", canonical, keyOf);
    const AccessControlPolicy = { Owner: at(request.live, "grant_raw.Owner"), Grants };
    return [step("s3", "PutBucketAcl", { Bucket: request.id, AccessControlPolicy }, "Set the bucket's grants")];
  },
};

export const lifecycleRules: Removal<Aws> = {
  writes: ["s3:PutLifecycleConfiguration"],
  async read(api, Bucket) {
    const raw = await api.find("s3", "GetBucketLifecycleConfiguration", { Bucket });
    return { lifecycle_rule_raw: plain({ Rules: raw?.Rules, minimumSize: raw?.TransitionDefaultMinimumObjectSize }) };
  },
  calls(request) {
    const { id: Bucket, live, earlier } = request;
    const Rules = wholeList(
      request,
      "lifecycle_rule",
      "Rules",
      (rule) => text(at(rule, "id")),
      (raw) => text(at(raw, "ID")),
    );
    if (Rules.length === 0) return [step("s3", "DeleteBucketLifecycle", { Bucket }, "Delete the lifecycle rules")];
    const minimumSize = at(live, "lifecycle_rule_raw.minimumSize") ?? at(earlier, "lifecycle_rule_raw.minimumSize");
    const input = { Bucket, LifecycleConfiguration: { Rules }, TransitionDefaultMinimumObjectSize: minimumSize };
    return [step("s3", "PutBucketLifecycleConfiguration", input, "Set the lifecycle rules")];
  },
};
