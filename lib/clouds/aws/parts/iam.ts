/** The parts of users and groups. No state holds them, and no provider reads them with their parent. */
import type { GroupDetail, UserDetail } from "@aws-sdk/client-iam";
import { blocks, text } from "../../../drift/attributes";
import { type Aws, orAbsent } from "../api";
import { attachedPolicies, listedDetail } from "../kinds/iam-principals";
import type { PartReader } from "./types";

type Holder = "User" | "Group";

const names = (all: { PolicyName?: string }[] = []): string[] => all.map((one) => one.PolicyName!);
const detailOf = (api: Aws, holder: Holder, name: string): Promise<(UserDetail & GroupDetail) | undefined> =>
  listedDetail(api, holder, name);

export const attachments = (holder: Holder): PartReader => ({
  name: "managed_policy_arns",
  rule: "set",
  events: [`Attach${holder}Policy`],
  permissions: [`iam:ListAttached${holder}Policies`],
  async read(api, id) {
    const listed = await detailOf(api, holder, id);
    const arns = listed
      ? (listed.AttachedManagedPolicies ?? []).map((one) => one.PolicyArn!)
      : await attachedPolicies(api, holder, id);
    return arns && { managed_policy_arns: arns };
  },
});

export const inlinePolicies = (holder: Holder): PartReader => ({
  name: "inline_policy",
  rule: "set",
  take: (policies) => policies && blocks(policies).map((policy) => text(policy.name)),
  events: [`Put${holder}Policy`],
  permissions: [`iam:List${holder}Policies`],
  async read(api, id) {
    const listed = await detailOf(api, holder, id);
    const found = listed
      ? names(listed[`${holder}PolicyList`])
      : await orAbsent(
          holder === "User"
            ? api.all("iam", "ListUserPolicies", { UserName: id }, (page) => page.PolicyNames)
            : api.all("iam", "ListGroupPolicies", { GroupName: id }, (page) => page.PolicyNames),
        );
    return found && { inline_policy: found.map((name) => ({ name })) };
  },
});

export const userGroups: PartReader = {
  name: "groups",
  rule: "set",
  events: ["AddUserToGroup"],
  permissions: ["iam:ListGroupsForUser"],
  async read(api, UserName) {
    const listed = await detailOf(api, "User", UserName);
    if (listed) return { groups: listed.GroupList ?? [] };
    const groups = await api.all("iam", "ListGroupsForUser", { UserName }, (page) => page.Groups);
    return { groups: groups.map((group) => group.GroupName!) };
  },
};

export const groupMembers: PartReader = {
  name: "users",
  rule: "set",
  events: ["AddUserToGroup"],
  permissions: ["iam:GetGroup"],
  async read(api, GroupName) {
    const users = await orAbsent(api.all("iam", "GetGroup", { GroupName }, (page) => page.Users));
    return users && { users: users.map((user) => user.UserName!) };
  },
};

/** Only their ids, which are no secret. An inactive key counts: one call turns it on again. */
export const accessKeys: PartReader = {
  name: "access_keys",
  rule: "set",
  events: ["CreateAccessKey"],
  permissions: ["iam:ListAccessKeys"],
  async read(api, UserName) {
    const keys = await api.all("iam", "ListAccessKeys", { UserName }, (page) => page.AccessKeyMetadata);
    return { access_keys: keys.map((key) => key.AccessKeyId!) };
  },
};
