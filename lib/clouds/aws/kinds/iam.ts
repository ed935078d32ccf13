import type { Policy, Role, User } from "@aws-sdk/client-iam";
import { blocks, strings, text, type Attributes } from "../../../drift/attributes";
import type { Detail } from "../../kind";
import type { Aws } from "../api";
import { awsKind } from "../define";
import { REPLACES, documentText, mapped, type MappedField } from "../mapping";
import { changedParameters, setting, step } from "../steps";
import { fromPairs, tagCalls, toPairs } from "../tags";
import {
  attachedPolicies,
  boundaryCalls,
  decodeDocument,
  listedDetail,
  principalTagging,
  restoreBoundary,
  type Principal,
} from "./iam-principals";

const PAGE = { MaxItems: 1000 };

/** Listings of roles and users leave out tags and the boundary. */
async function described(api: Aws, principal: Principal, { id }: Attributes) {
  const name = text(id);
  const listed = await listedDetail(api, principal, name);
  if (listed) return listed;
  return principal === "Role"
    ? (await api.call("iam", "GetRole", { RoleName: name })).Role!
    : (await api.call("iam", "GetUser", { UserName: name })).User!;
}

const boundary = (principal: Principal): Detail<Aws> => ({
  fields: ["permissions_boundary"],
  read: async (api, live) => ({
    permissions_boundary: (await described(api, principal, live)).PermissionsBoundary?.PermissionsBoundaryArn ?? "",
  }),
});

const ROLE: MappedField<Role>[] = [
  { name: "description", api: "Description", default: "" },
  { name: "max_session_duration", api: "MaxSessionDuration", default: 3600 },
];

const shapeRole = (raw: Role): Attributes => ({
  ...mapped(ROLE, raw),
  id: raw.RoleName,
  name: raw.RoleName,
  arn: raw.Arn,
  path: raw.Path,
  assume_role_policy: decodeDocument(raw.AssumeRolePolicyDocument),
});

export const role = awsKind({
  type: "aws_iam_role",
  service: "iam",
  global: true,
  displayName: (live) => text(live.id),
  fields: [
    { name: "assume_role_policy", rule: "policy", events: ["UpdateAssumeRolePolicy"] },
    ...ROLE,
    { name: "permissions_boundary", default: "", events: boundaryCalls("Role") },
    { name: "managed_policy_arns", rule: "set", events: ["AttachRolePolicy", "DetachRolePolicy"] },
    {
      name: "inline_policy",
      rule: "set",
      reshaped: true,
      take(policies) {
        const names = blocks(policies).map((policy) => text(policy.name));
        // No block leaves inline policies to others; one empty block forbids them.
        return names.length === 0 ? undefined : names.filter(Boolean);
      },
      fixed: "a deleted inline policy could not be brought back",
      events: ["PutRolePolicy", "DeleteRolePolicy"],
    },
  ],
  tagging: principalTagging("Role", async (api, live) => fromPairs((await described(api, "Role", live)).Tags)),
  list: (api) => api.pages("iam", "ListRoles", PAGE, (page) => page.Roles?.map(shapeRole)),
  get: (api, id) => api.find("iam", "GetRole", { RoleName: id }).then((reply) => reply?.Role && shapeRole(reply.Role)),
  details: [
    boundary("Role"),
    {
      fields: ["managed_policy_arns"],
      async read(api, { id }) {
        const listed = await listedDetail(api, "Role", text(id));
        return {
          managed_policy_arns: listed
            ? (listed.AttachedManagedPolicies ?? []).map((one) => one.PolicyArn!)
            : await attachedPolicies(api, "Role", text(id)),
        };
      },
    },
    {
      fields: ["inline_policy"],
      async read(api, { id }) {
        const listed = await listedDetail(api, "Role", text(id));
        const names = listed
          ? (listed.RolePolicyList ?? []).map((one) => one.PolicyName!)
          : await api.all("iam", "ListRolePolicies", { RoleName: text(id) }, (page) => page.PolicyNames);
        return { inline_policy: names.map((name) => ({ name })) };
      },
    },
  ],
  revert(request, { steps }) {
    const { id: RoleName, changes, value } = request;
    if (changes("assume_role_policy")) {
      const PolicyDocument = documentText(value("assume_role_policy"));
      steps.push(step("iam", "UpdateAssumeRolePolicy", { RoleName, PolicyDocument }, "Restore the trust policy"));
    }
    if (changedParameters(ROLE, request)) {
      const input = { RoleName, Description: value("description"), MaxSessionDuration: value("max_session_duration") };
      steps.push(step("iam", "UpdateRole", input, setting(request)));
    }
    if (changes("permissions_boundary")) steps.push(restoreBoundary("Role", request));
    const { extra, lacking } = request.delta("managed_policy_arns");
    for (const PolicyArn of strings(lacking))
      steps.push(step("iam", "AttachRolePolicy", { RoleName, PolicyArn }, `Attach ${PolicyArn}`));
    for (const PolicyArn of strings(extra))
      steps.push(
        step("iam", "DetachRolePolicy", { RoleName, PolicyArn }, `Detach ${PolicyArn}`, ["NoSuchEntityException"]),
      );
  },
  inventory: true,
  foreign: (live) =>
    /^\/aws-(service-role|reserved)\//.test(text(live.path)) ||
    /^(OrganizationAccountAccessRole$|AWSControlTower|aws-controltower-)/.test(text(live.id)),
  cloudFormationType: "AWS::IAM::Role",
  adopt: { arguments: ["name", "path"], finish: ({ managed_policy_arns, inline_policy, ...body }) => body },
  reads: ["ListRoles", "GetRole", "GetAccountAuthorizationDetails", "ListAttachedRolePolicies", "ListRolePolicies"],
  writes: ["UpdateAssumeRolePolicy", "UpdateRole", "AttachRolePolicy", "DetachRolePolicy", ...boundaryCalls("Role")],
  events: ["UpdateRoleDescription"],
  deletedBy: ["DeleteRole"],
  notCompared: "the text of `inline_policy` blocks (their names are compared)",
});

const shapeUser = (raw: User): Attributes => ({ id: raw.UserName, name: raw.UserName, arn: raw.Arn, path: raw.Path });

export const user = awsKind({
  type: "aws_iam_user",
  service: "iam",
  global: true,
  displayName: (live) => text(live.id),
  fields: [
    { name: "path", api: "NewPath", default: "/" },
    { name: "permissions_boundary", default: "", events: boundaryCalls("User") },
  ],
  tagging: principalTagging("User", async (api, live) => fromPairs((await described(api, "User", live)).Tags)),
  list: (api) => api.pages("iam", "ListUsers", PAGE, (page) => page.Users?.map(shapeUser)),
  get: (api, id) => api.find("iam", "GetUser", { UserName: id }).then((reply) => reply?.User && shapeUser(reply.User)),
  details: [boundary("User")],
  revert(request, { steps }) {
    if (request.changes("path")) {
      steps.push(step("iam", "UpdateUser", { UserName: request.id, NewPath: request.value("path") }, "Set the path"));
    }
    if (request.changes("permissions_boundary")) steps.push(restoreBoundary("User", request));
  },
  inventory: true,
  cloudFormationType: "AWS::IAM::User",
  adopt: { arguments: ["name"], finish: (body) => ({ ...body, $ignore: ["force_destroy"] }) },
  reads: ["ListUsers", "GetUser", "GetAccountAuthorizationDetails"],
  writes: ["UpdateUser", ...boundaryCalls("User")],
  deletedBy: ["DeleteUser"],
});

const MOST_VERSIONS = 5;

const shapePolicy = (raw: Policy): Attributes => ({
  id: raw.Arn,
  arn: raw.Arn,
  name: raw.PolicyName,
  path: raw.Path,
  description: raw.Description,
  version: raw.DefaultVersionId,
});

async function readDocument(api: Aws, live: Attributes): Promise<Attributes> {
  const PolicyArn = text(live.id);
  const listed = await api.indexed("iam policies", PolicyArn, async () => {
    const all = await api.all(
      "iam",
      "GetAccountAuthorizationDetails",
      { Filter: ["LocalManagedPolicy"], ...PAGE },
      (page) => page.Policies,
    );
    return all.map((one) => [one.Arn!, one.PolicyVersionList?.find((version) => version.IsDefaultVersion)?.Document]);
  });
  if (listed) return { policy: decodeDocument(listed) };
  const [current, versions] = await Promise.all([
    api.call("iam", "GetPolicyVersion", { PolicyArn, VersionId: text(live.version) }),
    api.bulk ? [] : api.all("iam", "ListPolicyVersions", { PolicyArn }, (page) => page.Versions).catch(() => []),
  ]);
  const spare = versions.filter((version) => !version.IsDefaultVersion).map((version) => version.VersionId!);
  const oldest = spare.sort((a, b) => a.localeCompare(b, "en", { numeric: true }))[0];
  return {
    policy: decodeDocument(current.PolicyVersion?.Document),
    version_to_drop: versions.length >= MOST_VERSIONS ? oldest : undefined,
  };
}

export const policy = awsKind({
  type: "aws_iam_policy",
  service: "iam",
  global: true,
  fields: [
    { name: "policy", rule: "policy", events: ["CreatePolicyVersion", "SetDefaultPolicyVersion"] },
    { name: "path", default: "/", fixed: REPLACES },
  ],
  tagging: {
    read: async (api, live) =>
      fromPairs(await api.all("iam", "ListPolicyTags", { PolicyArn: text(live.id) }, (page) => page.Tags)),
    write: tagCalls(
      ({ id }, tags, summary) => step("iam", "TagPolicy", { PolicyArn: id, Tags: toPairs(tags) }, summary),
      ({ id }, TagKeys, summary) => step("iam", "UntagPolicy", { PolicyArn: id, TagKeys }, summary),
    ),
    permissions: { read: ["ListPolicyTags"], write: ["TagPolicy", "UntagPolicy"] },
  },
  list: (api) =>
    api.pages("iam", "ListPolicies", { Scope: "Local", ...PAGE }, (page) => page.Policies?.map(shapePolicy)),
  get: (api, id) =>
    api.find("iam", "GetPolicy", { PolicyArn: id }).then((reply) => reply?.Policy && shapePolicy(reply.Policy)),
  details: [{ fields: ["policy"], read: readDocument }],
  revert({ id: PolicyArn, live, value }, { steps, costs }) {
    const VersionId = text(live.version_to_drop);
    if (VersionId) {
      steps.push(
        step("iam", "DeletePolicyVersion", { PolicyArn, VersionId }, `Drop the oldest version, ${VersionId}`, [
          "NoSuchEntityException",
        ]),
      );
      costs.push(`IAM keeps ${MOST_VERSIONS} versions of a policy, so the oldest is dropped, as Terraform would do.`);
    }
    const input = { PolicyArn, PolicyDocument: documentText(value("policy")), SetAsDefault: true };
    steps.push(step("iam", "CreatePolicyVersion", input, "Restore the document as a new version"));
  },
  inventory: true,
  cloudFormationType: "AWS::IAM::ManagedPolicy",
  adopt: { arguments: ["name", "description"] },
  reads: ["ListPolicies", "GetPolicy", "GetPolicyVersion", "ListPolicyVersions", "GetAccountAuthorizationDetails"],
  writes: ["CreatePolicyVersion", "DeletePolicyVersion"],
  deletedBy: ["DeletePolicy"],
});
