/** Records and messages in the shapes that AWS and Google document. */
import { randomUUID } from "node:crypto";

export const PLANTED = "planted-Pa55word";

export const trailRecord = (more: object = {}, account = "123456789012") => ({
  eventVersion: "1.10",
  eventID: randomUUID(),
  eventTime: new Date().toISOString(),
  eventSource: "logs.amazonaws.com",
  eventName: "PutRetentionPolicy",
  eventCategory: "Management",
  awsRegion: "us-east-1",
  recipientAccountId: account,
  readOnly: false,
  userAgent: "AWS Internal",
  sessionCredentialFromConsole: "true",
  userIdentity: {
    type: "AssumedRole",
    arn: `arn:aws:sts::${account}:assumed-role/AWSReservedSSO_Admin_0123456789abcdef/on-call@example.com`,
  },
  requestParameters: { logGroupName: "/app/web", retentionInDays: 1, note: PLANTED },
  responseElements: null,
  ...more,
});

export const onBus = (detail: unknown, type = "AWS API Call via CloudTrail") =>
  JSON.stringify({ version: "0", id: randomUUID(), "detail-type": type, time: "2026-01-05T10:00:00Z", detail });

export const throughSns = (Message: string) => JSON.stringify({ Type: "Notification", Message });

export const trailKey = (name: string, account = "123456789012") =>
  `AWSLogs/o-a1b2c3d4e5/${account}/CloudTrail/us-east-1/2026/01/05/${name}.json.gz`;

export const auditEntry = (call: object = {}, more: object = {}, project = "shop-prod") => ({
  logName: `projects/${project}/logs/cloudaudit.googleapis.com%2Factivity`,
  insertId: randomUUID(),
  timestamp: "2026-01-05T10:00:00.123456789Z",
  severity: "NOTICE",
  resource: { type: "gce_instance", labels: { instance_id: "4242", project_id: project, zone: "europe-west1-b" } },
  protoPayload: {
    serviceName: "compute.googleapis.com",
    methodName: "v1.compute.instances.setLabels",
    resourceName: `projects/${project}/zones/europe-west1-b/instances/web`,
    authenticationInfo: { principalEmail: "on-call@example.com" },
    requestMetadata: { callerSuppliedUserAgent: "Mozilla/5.0 (X11; Linux x86_64),gzip(gfe)" },
    request: { note: PLANTED },
    ...call,
  },
  ...more,
});

export const published = (entry: unknown) => ({ data: Buffer.from(JSON.stringify(entry)).toString("base64") });
