/** A Pub/Sub message holds an audit log's entry, or a bucket's notification in its attributes. */
import type { Json, JsonObject } from "../../../base/json";
import { at, blocks, lastSegment, record, text } from "../../../drift/attributes";
import { label, malformed, NOTHING, objectIn, timeOf, meansByAgent, wordsIn } from "../../event-records";
import type { EventActor, Parsed } from "../../events";
import { CONTAINER } from "../names";
import { sha256 } from "../../../secrets/encryption";

/** The logs of changes, by people and by Google. `data_access` holds the reads. */
export const CHANGE_LOGS = ["activity", "system_event"];
/** A cluster logs every write of its own controllers under this name. */
export const KUBERNETES = "k8s.io";
/** Labels that say where a resource is, and not which it is. */
const PLACES = ["project_id", "location", "region", "zone"];

export function parseMessage(message: Json | undefined): Parsed {
  const attributes = record(at(message, "attributes"));
  if (attributes.bucketId) return fromBucket(attributes, at(message, "publishTime"));
  const entry = objectIn(Buffer.from(text(at(message, "data")), "base64").toString());
  if (!entry) return malformed("It is not a JSON object.");
  // Only a project is an account that events are received for.
  return CONTAINER.test(text(entry.logName)) ? NOTHING : parseEntry(entry);
}

function fromBucket(attributes: Record<string, string>, published: Json | undefined): Parsed {
  if (attributes.eventType !== "OBJECT_FINALIZE") return NOTHING;
  const [bucket, key] = [label(attributes.bucketId), attributes.objectId];
  const time = timeOf(attributes.eventTime ?? published);
  if (!key || !time) return malformed("A notice from Cloud Storage lacks its object or time.");
  const id = sha256([bucket, key, attributes.objectGeneration ?? time].join("\n"));
  return { events: [{ kind: "state", cloud: "gcp", id, time, bucket, key }] };
}

/** Gives no event for a call that failed, or that has not ended. */
export function parseEntry(entry: JsonObject): Parsed {
  const [, owner, log] =
    /^\w+\/([^/]+)\/logs\/cloudaudit\.googleapis\.com(?:%2F|\/)(\w+)$/i.exec(text(entry.logName)) ?? [];
  if (!log) return malformed("It is not from an audit log or a bucket.");
  const call = entry.protoPayload;
  const host = label(at(call, "serviceName"));
  const hasFailed = Number(at(call, "status.code") ?? 0) !== 0 || entry.severity === "ERROR";
  // A long operation is logged at its start and at its end. Only the end says that it worked.
  const isUnfinished = at(entry, "operation.id") && !at(entry, "operation.last");
  if (!CHANGE_LOGS.includes(log) || host === KUBERNETES || hasFailed || isUnfinished) return NOTHING;

  const [account, action, time] = [label(owner), label(at(call, "methodName")), timeOf(entry.timestamp)];
  if (!entry.insertId || !time || !host || !action)
    return malformed("A log entry lacks its id, time, service or method.");
  // Google takes two entries for the same only when all three agree.
  const id = [account, label(entry.timestamp), label(entry.insertId)].join("/");
  const name = text(at(call, "resourceName"));
  const labels = Object.entries(record(at(entry, "resource.labels"))).filter(([key]) => !PLACES.includes(key));
  const candidates = wordsIn(
    name,
    lastSegment(name),
    Object.fromEntries(labels),
    at(call, "request"),
    at(call, "response"),
  );
  const event = { id, time, account, service: host.split(".")[0]!, action, actor: callerOf(call), candidates };
  // A resource's name holds its location, which may be a zone or several regions.
  return { events: [{ kind: "change", cloud: "gcp", region: "", ...event }] };
}

function callerOf(call: Json | undefined): EventActor {
  const who = at(call, "authenticationInfo");
  const named = (identity: Json | undefined) =>
    label(at(identity, "principalEmail") || at(identity, "principalSubject"));
  // The first of a chain of impersonations is who began it.
  const [first] = blocks(at(who, "serviceAccountDelegationInfo"));
  const principal = named(who);
  const person = (named(first?.firstPartyPrincipal) || named(first) || principal).replace(
    /^(user:|principal:.*?\/subject\/)/,
    "",
  );
  const means = meansByAgent(text(at(call, "requestMetadata.callerSuppliedUserAgent")), /\b(gcloud|gsutil|bq)\//);
  return { ...(person && { person }), ...(principal && { principal }), ...means };
}
