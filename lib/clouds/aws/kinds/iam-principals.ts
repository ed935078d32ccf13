/** What IAM attaches to a role or a user: from one listing of the account in bulk, else from a call each. */
import type { GroupDetail, RoleDetail, UserDetail } from "@aws-sdk/client-iam";
import { isBlank } from "../../../base/json";
import type { CloudCall, RevertRequest } from "../../revert";
import { orAbsent, type Aws } from "../api";
import { tagCalls, toPairs, type Tagging } from "../tags";

export type Principal = "Role" | "User";

/** IAM sends documents URL-encoded. */
export function decodeDocument(document = ""): string {
  return document.trimStart().startsWith("{") ? document : decodeURIComponent(document);
}

export function listedDetail(
  api: Aws,
  principal: Principal | "Group",
  name: string,
): Promise<(RoleDetail & UserDetail & GroupDetail) | undefined> {
  return api.indexed(`iam ${principal}`, name, async () => {
    const input = { Filter: [principal], MaxItems: 1000 };
    const all = await api.all(
      "iam",
      "GetAccountAuthorizationDetails",
      input,
      (page): (RoleDetail & UserDetail & GroupDetail)[] | undefined => page[`${principal}DetailList`],
    );
    return all.map((detail) => [detail[`${principal}Name`]!, detail]);
  });
}

/** `undefined` when the principal itself is gone. */
export function attachedPolicies(
  api: Aws,
  principal: Principal | "Group",
  name: string,
): Promise<string[] | undefined> {
  const arns = (page: { AttachedPolicies?: { PolicyArn?: string }[] }) =>
    page.AttachedPolicies?.map((policy) => policy.PolicyArn!);
  return orAbsent(
    principal === "Role"
      ? api.all("iam", "ListAttachedRolePolicies", { RoleName: name }, arns)
      : principal === "User"
        ? api.all("iam", "ListAttachedUserPolicies", { UserName: name }, arns)
        : api.all("iam", "ListAttachedGroupPolicies", { GroupName: name }, arns),
  );
}

export function iamCall(action: string, input: CloudCall["input"], summary: string, tolerate?: string[]): CloudCall {
  return { service: "iam", action, input, summary, tolerate };
}

export function principalTagging(principal: Principal, read: Tagging["read"]): Tagging {
  const named = (id: string) => ({ [`${principal}Name`]: id });
  return {
    read,
    write: tagCalls(
      ({ id }, tags, summary) => iamCall(`Tag${principal}`, { ...named(id), Tags: toPairs(tags) }, summary),
      ({ id }, TagKeys, summary) => iamCall(`Untag${principal}`, { ...named(id), TagKeys }, summary),
    ),
    permissions: { write: [`Tag${principal}`, `Untag${principal}`] },
  };
}

export function boundaryCalls(principal: Principal): [put: string, remove: string] {
  return [`Put${principal}PermissionsBoundary`, `Delete${principal}PermissionsBoundary`];
}

export function restoreBoundary(principal: Principal, { id, value }: RevertRequest): CloudCall {
  const [put, remove] = boundaryCalls(principal);
  const [named, PermissionsBoundary] = [{ [`${principal}Name`]: id }, value("permissions_boundary") ?? ""];
  return isBlank(PermissionsBoundary)
    ? iamCall(remove, named, "Remove the permissions boundary", ["NoSuchEntityException"])
    : iamCall(put, { ...named, PermissionsBoundary }, "Set the permissions boundary");
}
