import { policyDelta } from "../../../drift/rules/policy";
import { blocks } from "../../../drift/attributes";
import type { Aws } from "../api";

/** Conditions that tie a statement to known callers, so that S3 does not count it as public. */
const KNOWN_CALLERS =
  /"(aws:(Principal(OrgID|OrgPaths|Account|Arn)|Source(Ip|Arn|Vpce?|Owner|Account|OrgID)|userid)|s3:DataAccessPoint\w+)"/i;

function allowsEveryone(policy: string | undefined): boolean {
  return blocks(policyDelta(null, policy).added).some(({ Effect, Principal, Condition }) => {
    const condition = JSON.stringify(Condition ?? {});
    const isLimited = KNOWN_CALLERS.test(condition) && !/"[\w:]*Not\w+":|"0\.0\.0\.0\/0"/.test(condition);
    return Effect === "Allow" && JSON.stringify(Principal ?? {}).includes('"*"') && !isLimited;
  });
}

/** It goes by the bucket's own settings. A public access block on the whole account is not read. */
export async function bucketExposure(api: Aws, Bucket: string): Promise<string | undefined> {
  const blocked = (await api.find("s3", "GetPublicAccessBlock", { Bucket }))?.PublicAccessBlockConfiguration;
  if (!blocked?.RestrictPublicBuckets && allowsEveryone((await api.find("s3", "GetBucketPolicy", { Bucket }))?.Policy))
    return "Its policy allows everyone.";
  if (blocked?.IgnorePublicAcls) return undefined;
  const grants = (await api.find("s3", "GetBucketAcl", { Bucket }))?.Grants ?? [];
  const isOpen = grants.some(({ Grantee }) => /\/global\/(All|Authenticated)Users$/.test(Grantee?.URI ?? ""));
  return isOpen ? "Its ACL grants access to everyone." : undefined;
}
