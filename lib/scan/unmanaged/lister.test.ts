import { expect, test } from "vitest";
import { missOf } from "./lister";

const reply = (rest: string) => `Listing: operation error EKS: ListClusters, https response error StatusCode: ${rest}`;

test.each([
  [
    "403, RequestID: 1a2b, api error AccessDeniedException: User: a is not authorized to perform: eks:ListClusters",
    { cause: "denied", reason: "Access was denied: the credentials lack eks:ListClusters." },
  ],
  [
    "400, RequestID: 1a2b, api error SubscriptionRequired: subscribe first",
    { cause: "failed", reason: "The service answered with status 400 (SubscriptionRequired)." },
  ],
  [
    "503, RequestID: 1a2b, ServiceUnavailableException: try later",
    { cause: "failed", reason: "The service answered with status 503 (ServiceUnavailableException)." },
  ],
])("the reason for %s names no request", (rest, miss) => {
  expect(missOf(reply(rest))).toEqual(miss);
});
