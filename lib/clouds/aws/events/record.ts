import { isObject, type Json, type JsonObject } from "../../../base/json";
import { at, blocks, isTrue, text } from "../../../drift/attributes";
import { label, malformed, NOTHING, timeOf, wordsIn } from "../../event-records";
import type { Parsed } from "../../events";
import { GLOBAL_SERVICES } from "../services";
import { callerOf } from "./caller";

/** Calls that running programs make all day. CloudTrail counts them as writes, and they change no configuration. */
export const ROUTINE_CALLS = [
  "CreateLogStream",
  "PutComplianceItems",
  "PutEvaluations",
  "PutInventory",
  "StartQuery",
  "UpdateInstanceAssociationStatus",
  "UpdateInstanceInformation",
];
const SIGN_IN_SERVICES = ["signin", "sts"];
const READ = /^(Batch)?(Describe|Get|Head|List|Lookup|Search)/;

/** Lambda and CloudFront add their API's date to an event's name. */
export function actionOf(eventName: string): string {
  return eventName.replace(/\d{4}_?\d\d_?\d\d(v\d)?$/, "");
}

/** A few services report a failure inside their response. */
export function hasFailed(record: JsonObject): boolean {
  return Boolean(record.errorCode || at(record, "responseElements.errorCode"));
}

function changesNothing(record: JsonObject, service: string, action: string): boolean {
  const isRead = record.readOnly == null ? READ.test(action) : isTrue(record.readOnly);
  const isManagement = (record.eventCategory ?? "Management") === "Management" && record.managementEvent !== false;
  return (
    isRead || !isManagement || hasFailed(record) || SIGN_IN_SERVICES.includes(service) || ROUTINE_CALLS.includes(action)
  );
}

export function parseRecord(record: Json | undefined): Parsed {
  if (!isObject(record)) return malformed("A CloudTrail record is not a JSON object.");
  const service = label(record.eventSource).split(".")[0]!;
  const action = actionOf(label(record.eventName));
  if (changesNothing(record, service, action)) return NOTHING;

  const [id, time] = [label(record.eventID), timeOf(record.eventTime)];
  const account = text(record.recipientAccountId ?? at(record, "userIdentity.accountId"));
  if (!id || !time || !service || !action || !/^\d{12}$/.test(account))
    return malformed("A CloudTrail record lacks its id, time, account, service or name.");

  const region = GLOBAL_SERVICES.some((name) => name === service) ? "" : label(record.awsRegion);
  const arns = blocks(record.resources).map((resource) => resource.ARN ?? null);
  const candidates = wordsIn(arns, record.requestParameters, record.responseElements, record.serviceEventDetails);
  const actor = callerOf(record);
  return { events: [{ kind: "change", cloud: "aws", id, time, account, region, service, action, actor, candidates }] };
}
