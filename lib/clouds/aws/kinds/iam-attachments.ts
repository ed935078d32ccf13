import { text } from "../../../drift/attributes";
import { awsKind, type AwsKind } from "../define";
import { documentText } from "../mapping";
import { attachedPolicies, decodeDocument, iamCall, listedDetail, type Principal } from "./iam-principals";

function inlinePolicy(principal: Principal): AwsKind {
  const owner = principal.toLowerCase();
  return awsKind({
    type: `aws_iam_${owner}_policy`,
    service: "iam",
    global: true,
    fields: [{ name: "policy", rule: "policy" }],
    async get(api, id) {
      const [name = "", PolicyName = ""] = id.split(":");
      const listed = (await listedDetail(api, principal, name))?.[`${principal}PolicyList`]?.find(
        (one) => one.PolicyName === PolicyName,
      );
      const raw =
        listed ??
        (await (principal === "Role"
          ? api.find("iam", "GetRolePolicy", { RoleName: name, PolicyName })
          : api.find("iam", "GetUserPolicy", { UserName: name, PolicyName })));
      return raw && { id, [owner]: name, name: PolicyName, policy: decodeDocument(raw.PolicyDocument) };
    },
    revert({ live, value }, { steps }) {
      const input = {
        [`${principal}Name`]: text(live[owner]),
        PolicyName: text(live.name),
        PolicyDocument: documentText(value("policy")),
      };
      steps.push(iamCall(`Put${principal}Policy`, input, "Restore the policy"));
    },
    adopt: { arguments: ["name", owner] },
    reads: ["GetAccountAuthorizationDetails", `Get${principal}Policy`],
    writes: [`Put${principal}Policy`],
    deletedBy: [`Delete${principal}Policy`],
    eventMarks: (state) => [JSON.stringify(text(state.name))],
  });
}

function attachment(principal: Principal): AwsKind {
  const owner = principal.toLowerCase();
  return awsKind({
    type: `aws_iam_${owner}_policy_attachment`,
    service: "iam",
    global: true,
    identify: (own) => `${text(own[owner])}/${text(own.policy_arn)}`,
    fields: [],
    async get(api, id) {
      const [name, policy_arn] = [id.slice(0, id.indexOf("/")), id.slice(id.indexOf("/") + 1)];
      const listed = (await listedDetail(api, principal, name))?.AttachedManagedPolicies?.some(
        (one) => one.PolicyArn === policy_arn,
      );
      const attached = listed || (await attachedPolicies(api, principal, name))?.includes(policy_arn);
      return attached ? { [owner]: name, policy_arn } : undefined;
    },
    adopt: { arguments: [owner, "policy_arn"] },
    reads: ["GetAccountAuthorizationDetails", `ListAttached${principal}Policies`],
    deletedBy: [`Detach${principal}Policy`],
    eventMarks: (state) => [JSON.stringify(text(state.policy_arn))],
  });
}

export const rolePolicy = inlinePolicy("Role");
export const rolePolicyAttachment = attachment("Role");
export const userPolicy = inlinePolicy("User");
export const userPolicyAttachment = attachment("User");
