import { isUserError } from "../../base/user-error";
import { CloudError } from "../transport";
import { permissionFor } from "./services";

interface SdkError extends Error {
  code?: string;
  Code?: string;
  $metadata?: { httpStatusCode?: number };
}

const THROTTLED = /Throttl|RequestLimitExceeded|TooManyRequests|SlowDown|PriorRequestNotComplete|RateExceeded/;
const EXPIRED = /ExpiredToken|RequestExpired|TokenRefreshRequired/;
const REJECTED =
  /InvalidClientTokenId|UnrecognizedClient|SignatureDoesNotMatch|InvalidSignature|AuthFailure|InvalidAccessKeyId|InvalidToken/;
const DENIED = /AccessDenied|Unauthorized|AuthorizationError|NotAuthorized|Forbidden/;
const NOT_FOUND = /.NotFound|^NotFoundException|^NoSuch|DoesNotExist|NonExistent/;

const NO_BUCKET_TAGGING =
  "A bucket with attribute-based access control takes no such call. Revert its tags through its provider, at full depth.";

/** AWS itself named the resource as absent. A bare 404, as from a proxy or a wrong endpoint, proves nothing. */
export function isNotFound(error: unknown): boolean {
  return error instanceof CloudError && error.failure === "error" && NOT_FOUND.test(error.reply.code ?? "");
}

export function toCloudError(thrown: unknown, service: string, action: string, region: string): unknown {
  if (!(thrown instanceof Error) || isUserError(thrown)) return thrown;
  const error: SdkError = thrown;
  const code = error.name === "Error" ? (error.code ?? error.name) : error.name;
  const status = error.$metadata?.httpStatusCode;
  const reply = { code, status, cause: error };
  const call = permissionFor(service, action);
  const detail = error.message.split("\n")[0]!.slice(0, 300);

  if (/ProviderError$/.test(code)) {
    const advice = "Set AWS_PROFILE or AWS_ACCESS_KEY_ID, sign in again, or choose another way to authenticate.";
    return new CloudError(`No usable AWS credentials were found. ${advice}`, "credentials", reply);
  }
  if (EXPIRED.test(code)) {
    return new CloudError(`The AWS credentials have expired (${code}). Renew them.`, "credentials", reply);
  }
  if (REJECTED.test(code)) {
    const advice = `Check the keys, and that the account has enabled ${region}.`;
    return new CloudError(`AWS rejected the credentials (${code}). ${advice}`, "credentials", reply);
  }
  if (THROTTLED.test(code) || status === 429) {
    return new CloudError(`AWS kept throttling ${call} in ${region} (${code}). Scan again later.`, "throttled", reply);
  }
  if (DENIED.test(code) || status === 403) {
    return new CloudError(`Access denied (${code}): the credentials lack ${call} in ${region}.`, "denied", reply);
  }
  if (status === undefined) {
    const message = `Could not call AWS for ${call} in ${region}. Check the region, the endpoint and the network.`;
    return new CloudError(message, "unreachable", { ...reply, transient: true });
  }
  // A reply that could not be parsed is quoted in the SDK's message, and may hold anything.
  const isFromAws = status >= 300 && "$fault" in error && code !== "Unknown";
  const said = isFromAws ? `${code}: ${detail}` : `its reply (${status}) could not be read`;
  const hint = /^(Put|Delete)BucketTagging$/.test(action) && status < 500 ? ` ${NO_BUCKET_TAGGING}` : "";
  return new CloudError(`${call} failed in ${region}: ${said}${hint}`, "error", { ...reply, transient: status >= 500 });
}
