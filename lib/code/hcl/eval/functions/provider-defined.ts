import { asText } from "../values/convert";
import { mapping, text } from "../values/value";
import { computes, fail, type FunctionTable } from "./define";

const ARN_PARTS = ["partition", "service", "region", "account_id", "resource"];

function partsOf(arn: string): string[] {
  return /^arn:([^:]*):([^:]*):([^:]*):([^:]*):(.*)$/s.exec(arn)?.slice(1) ?? fail("the text is not an ARN");
}

/** Those of the AWS provider, under its usual local name. They call no API. */
export const providerFunctions: FunctionTable = {
  "provider::aws::arn_build": computes(5, (parts) => ["arn", ...parts.map(asText)].join(":")),
  "provider::aws::arn_parse": computes(1, ([arn]) =>
    mapping(
      "object",
      partsOf(asText(arn)).map((part, at) => [ARN_PARTS[at]!, text(part)]),
    ),
  ),
  "provider::aws::trim_iam_role_path": computes(1, ([arn]) => {
    const [partition, service, region, account, resource] = partsOf(asText(arn));
    if (service !== "iam" || region || !resource!.startsWith("role/")) fail("the ARN is not an IAM role's");
    return `arn:${partition}:iam::${account}:role/${resource!.split("/").at(-1)}`;
  }),
};
