/** The shapes that a message on the queue may have. Any of them may be wrapped by SNS. */
import { unescape } from "node:querystring";

import type { Json, JsonObject } from "../../../base/json";
import { at, items, strings, text } from "../../../drift/attributes";
import { sha256 } from "../../../secrets/encryption";
import { malformed, NOTHING, objectIn, timeOf, together } from "../../event-records";
import type { Parsed, StateWrite } from "../../events";
import { parseRecord } from "./record";

export interface LogFile {
  bucket: string;
  key: string;
}

/** The events of `files` are still to be read. */
export type Message = Parsed & { files?: LogFile[] };

/** The SDK would take an ARN as a bucket too, and call the host that it names. */
const BUCKET = /^[a-z0-9][\w.-]{1,254}$/i;
const AWS_LOG = /(^|\/)AWSLogs\//;
/** Not `CloudTrail-Digest` or `CloudTrail-Insight`, which hold no calls. */
const TRAIL_LOG = /\/\d{12}\/CloudTrail\/.+\.json\.gz$/;

export function parseMessage(body: string): Message {
  const outer = objectIn(body);
  if (outer?.Type === "SubscriptionConfirmation") return NOTHING;
  const inner = outer?.Type === "Notification" ? text(outer.Message) : body;
  if (inner.startsWith("CloudTrail validation message")) return NOTHING;
  const message = inner === body ? outer : objectIn(inner);
  if (!message) return malformed("It is not a JSON object.");

  if (message["detail-type"]) return fromEventBridge(message);
  if (message.Event === "s3:TestEvent") return NOTHING;
  if (message.s3Bucket) return merged(strings(message.s3ObjectKey).map((key) => logFile(text(message.s3Bucket), key)));
  if (Array.isArray(message.Records)) return merged(items(message.Records).map(fromS3));
  return malformed("It is not from EventBridge, CloudTrail or S3.");
}

function merged(parts: Message[]): Message {
  return { ...together(parts), files: parts.flatMap(({ files = [] }) => files) };
}

function fromEventBridge({ "detail-type": type, detail, time }: JsonObject): Message {
  if (text(type).endsWith(" via CloudTrail")) return parseRecord(detail);
  if (type !== "Object Created") return NOTHING;
  // AWS does not say whether this key is encoded, as a notification's is. A spelling that is no state's matches nothing.
  const key = text(at(detail, "object.key"));
  return merged([...new Set([key, decoded(key)])].map((one) => objectWritten(detail, one, time)));
}

function fromS3(record: Json): Message {
  if (at(record, "eventSource") !== "aws:s3") return malformed("Its records are not from S3.");
  if (!text(at(record, "eventName")).startsWith("ObjectCreated:")) return NOTHING;
  return objectWritten(at(record, "s3"), decoded(text(at(record, "s3.object.key"))), at(record, "eventTime"));
}

const decoded = (key: string): string => unescape(key.replaceAll("+", " "));

function logFile(bucket: string, key: string): Message {
  if (!BUCKET.test(bucket)) return malformed("It names no bucket.");
  return TRAIL_LOG.test(key) ? { events: [], files: [{ bucket, key }] } : NOTHING;
}

function objectWritten(detail: Json | undefined, key: string, when: Json | undefined): Message {
  const [bucket, time] = [text(at(detail, "bucket.name")), timeOf(when)];
  if (AWS_LOG.test(key)) return logFile(bucket, key);
  if (!BUCKET.test(bucket) || !key || !time) return malformed("A notice from S3 lacks its bucket, key or time.");
  // EventBridge and S3 spell the ETag's name differently. It tells writes apart where a store repeats its sequencer.
  const etag = text(at(detail, "object.etag") ?? at(detail, "object.eTag"));
  const id = sha256([bucket, key, etag, text(at(detail, "object.sequencer")) || text(when)].join("\n"));
  return { events: [{ kind: "state", cloud: "aws", id, time, bucket, key } satisfies StateWrite] };
}
