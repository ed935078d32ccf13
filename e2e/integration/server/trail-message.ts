import { randomUUID } from "node:crypto";

/** What EventBridge puts on a queue when the user dana makes a call, such as `ec2:CreateTags`, in the console. */
export function trailMessage(account: string, call: string, requestParameters: object): string {
  const [service, eventName] = call.split(":");
  const detail = {
    eventID: randomUUID(),
    eventTime: new Date().toISOString(),
    eventSource: `${service}.amazonaws.com`,
    eventName,
    awsRegion: "us-east-1",
    recipientAccountId: account,
    userIdentity: { type: "IAMUser", userName: "dana", arn: `arn:aws:iam::${account}:user/dana` },
    sessionCredentialFromConsole: "true",
    requestParameters,
  };
  return JSON.stringify({ "detail-type": "AWS API Call via CloudTrail", detail });
}
