import type { Event } from "@aws-sdk/client-cloudtrail";
import type { JsonObject } from "../../base/json";
import { text } from "../../drift/attributes";
import type { Field } from "../../drift/field";
import { findField } from "../../drift/field-values";
import type { CloudActor } from "../../report/types";
import { isApply, type LoggedCall, sinceLastApply, soleAuthor } from "../authorship";
import type { ActorQuery } from "../session-types";
import type { Aws } from "./api";
import type { AwsKind } from "./define";
import { callerOf } from "./events/caller";
import { actionOf, hasFailed } from "./events/record";
import { AWS_PARENTS } from "./parts";
import { globalRegion } from "./partition";

const RETENTION_MS = 90 * 86_400_000;
/** At two calls a second, a busy resource must not hold up the others. */
const MOST_PAGES = 4;
/** Attributes by which CloudTrail may know a resource, or the parent that it is part of. */
const NAMES = ["arn", "security_group_id", "route_table_id", "bucket", "role", "user", "zone_id", "log_group_name"];

export async function findActor(regional: Aws, query: ActorQuery): Promise<CloudActor | undefined> {
  const kind = query.kind as unknown as AwsKind;
  const { id, state = {} } = query.target;
  const home = regional.regions[0]!;
  const api = regional.in(kind.global ? globalRegion(home, kind.service) : regional.region || home);
  const names = new Set(kind.inventory ? [id, text(state.arn)] : [...NAMES.map((name) => text(state[name])), id]);
  const StartTime = query.from ?? new Date(query.to.getTime() - RETENTION_MS);

  for (const name of [...names].filter(Boolean)) {
    const LookupAttributes = [{ AttributeKey: "ResourceName" as const, AttributeValue: name }];
    const input = { LookupAttributes, StartTime, EndTime: query.to, MaxResults: 50 };
    const calls: LoggedCall[] = [];
    let pages = 0;
    for await (const events of api.pages("cloudtrail", "LookupEvents", input, (page) => page.Events)) {
      const within = events.filter(({ EventTime }) => EventTime && EventTime >= StartTime && EventTime <= query.to);
      calls.push(...within.filter((one) => explains(one, kind, query)).map(asCall));
      // The latest come first, and a resource is removed only once.
      if (++pages === MOST_PAGES || (query.field ? calls.some(isApply) : calls.length > 0)) break;
    }
    // Calls of the same second stay in the order that they happened.
    calls.reverse().sort((left, right) => left.time.localeCompare(right.time));
    if (calls.length > 0) return soleAuthor(sinceLastApply(query.field ? calls : calls.slice(-1)));
  }
  return undefined;
}

function recordOf(event: Event): JsonObject {
  return JSON.parse(event.CloudTrailEvent ?? "{}") as JsonObject;
}

function fieldsBeside({ type }: AwsKind): Field[] {
  const { parts = [], watched } = AWS_PARENTS.find((parent) => parent.type === type) ?? {};
  return watched ? [...parts, watched] : parts;
}

function explains(event: Event, kind: AwsKind, query: ActorQuery): boolean {
  const record = recordOf(event);
  const name = event.EventName ?? "";
  const source = kind.service === "cloudwatch" ? "monitoring" : kind.service;
  if (hasFailed(record) || (event.EventSource && !event.EventSource.startsWith(`${source}.`))) return false;

  const { field, key } =
    (query.field && findField({ fields: [...kind.fields, ...fieldsBeside(kind)] }, query.field)) || {};
  const candidates = query.field ? (field?.events ?? kind.events ?? []) : kind.deletedBy;
  if (!candidates.includes(actionOf(name))) return false;

  const request = JSON.stringify(record.requestParameters ?? {}).toLowerCase();
  const mentions = (word: string) => request.includes(word.toLowerCase());
  // The parent's events are about its other parts too.
  if (!(kind.eventMarks?.(query.target.state ?? {}) ?? []).every(mentions)) return false;
  if (field?.name === "tags") return kind.service === "s3" || mentions(JSON.stringify(key ?? ""));
  return !field?.api || mentions(field.api);
}

function asCall(event: Event): LoggedCall {
  const actor = { person: event.Username, ...callerOf(recordOf(event)) };
  return { id: event.EventId ?? "", action: event.EventName!, time: event.EventTime!.toISOString(), actor };
}
