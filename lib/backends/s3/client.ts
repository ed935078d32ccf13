import { S3Client, type PutObjectCommandInput, type S3ServiceException } from "@aws-sdk/client-s3";
import { currentSignal } from "../../base/cancel";
import { UserError, isUserError } from "../../base/user-error";
import { awsClientConfig, hasCustomEndpoint, type AwsClientConfig } from "../../clouds/aws/client-config";
import { sha256 } from "../../secrets/encryption";
import { md5 } from "../checksum";
import type { BackendOf } from "../config";
import type { LocationOf } from "../location";

export function clientConfigOf({ config, secrets }: BackendOf<"s3">, endpoint?: string): Promise<AwsClientConfig> {
  const { auth, region, fips } = config;
  return awsClientConfig({ auth, secret: secrets, region, fips, endpoint: endpoint ?? config.endpoint });
}

export async function s3ClientOf(backend: BackendOf<"s3">): Promise<S3Client> {
  return new S3Client({
    ...(await clientConfigOf(backend)),
    forcePathStyle: backend.config.pathStyle ?? hasCustomEndpoint(backend.config.endpoint),
    followRegionRedirects: true,
    // S3-compatible stores reject the checksum that the SDK would otherwise add.
    requestChecksumCalculation: "WHEN_REQUIRED",
  });
}

type CustomerKey = Pick<PutObjectCommandInput, "SSECustomerAlgorithm" | "SSECustomerKey" | "SSECustomerKeyMD5">;

export function customerKeyOf({ secrets: { customerKey } }: BackendOf<"s3">): CustomerKey {
  if (!customerKey) return {};
  const digest = md5(Buffer.from(customerKey, "base64"), "base64");
  return { SSECustomerAlgorithm: "AES256", SSECustomerKey: customerKey, SSECustomerKeyMD5: digest };
}

/** What Terraform sends with every put, of the state and of its lock file. Bucket policies often insist on it. */
export function putInput(
  backend: BackendOf<"s3">,
  location: LocationOf<"s3">,
  key: string,
  body: Buffer,
): PutObjectCommandInput {
  const { bucket, encrypt, kmsKeyId, acl, skipChecksum } = location;
  const tags = key === location.key ? location.stateTags : location.lockTags;
  let encryption: Partial<PutObjectCommandInput> = {};
  if (backend.secrets.customerKey) encryption = customerKeyOf(backend);
  else if (encrypt) encryption = { ServerSideEncryption: kmsKeyId ? "aws:kms" : "AES256", SSEKMSKeyId: kmsKeyId };
  return {
    Bucket: bucket,
    Key: key,
    Body: body,
    ContentType: "application/json",
    ACL: acl as PutObjectCommandInput["ACL"],
    Tagging: tags && new URLSearchParams(tags).toString(),
    ChecksumSHA256: skipChecksum ? undefined : Buffer.from(sha256(body), "hex").toString("base64"),
    ...encryption,
  };
}

export function statusOf(error: unknown): number | undefined {
  return (error as Partial<S3ServiceException>).$metadata?.httpStatusCode;
}

/** A reply to HEAD has no body, so there a missing bucket looks like a missing key. */
export function unlessAbsent(error: Error): undefined {
  if (error.name === "NoSuchKey" || error.name === "NotFound") return undefined;
  throw error;
}

const REASONS: [RegExp, string][] = [
  [/^NoSuchBucket$/, "the bucket does not exist. Check its name"],
  [/^ResourceNotFoundException$/, "the DynamoDB table does not exist. Check its name and region"],
  [/^(ExpiredToken|RequestExpired|TokenRefreshRequired)/, "the credentials have expired. Renew them"],
  [
    /^(Invalid(AccessKeyId|ClientTokenId|Token)|SignatureDoesNotMatch|UnrecognizedClient)/,
    "the credentials were rejected. Check the keys",
  ],
  [/^CredentialsProviderError$/, "no AWS credentials were found. Set AWS_PROFILE or the access keys, or sign in again"],
  [/^(PermanentRedirect|AuthorizationHeaderMalformed)$/, "the bucket is in another region. Correct the region"],
];

export function explain(action: string, permission: string): (error: unknown) => never {
  return (error) => {
    currentSignal()?.throwIfAborted();
    if (isUserError(error)) throw error;
    const { name } = error as Error;
    const status = statusOf(error);
    const denied = status === 403 || name.startsWith("AccessDenied");
    const unknown =
      status && status >= 300
        ? `the server answered ${status}`
        : "the endpoint does not answer as AWS does. Check its address";
    const reason =
      REASONS.find(([pattern]) => pattern.test(name))?.[1] ??
      (denied ? `access was denied. Allow ${permission}` : unknown);
    // AWS's own code helps a search. The names of the SDK's errors do not.
    const code = status && !/Error$|^Unknown|^\d+$/.test(name) ? ` (${name})` : "";
    throw new UserError(`Cannot ${action}: ${reason}${code}.`, denied ? "forbidden" : "unavailable", { cause: error });
  };
}
