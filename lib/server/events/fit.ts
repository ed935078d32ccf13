/** Whether an event can be what made a finding. */
import { kindOf, parentOfType } from "../../clouds";
import { type LoggedCall, sinceLastApply, soleAuthor } from "../../clouds/authorship";
import type { EventActor } from "../../clouds/events";
import { findField } from "../../drift/field-values";
import type { CloudActor } from "../../report/types";
import type { Finding } from "../db/client";
import { createdBy, isCreation, isDeletion, isTagging, wordsOf } from "./actions";

export interface Candidate {
  eventId: string;
  action: string;
  at: Date;
  actor: EventActor;
}

type Subject = Pick<Finding, "type" | "field" | "status">;

/** They are in the names of too many actions and fields to tie one to the other. */
const VAGUE = new Set(["aws", "google", "id", "arn", "name", "type", "in", "set", "configuration", "attribute"]);

function listedActions({ type, field: name, status }: Subject): string[] | undefined {
  const kind = kindOf(type);
  if (status === "missing") return kind?.deletedBy;
  const { parts = [], watched } = parentOfType(type) ?? {};
  const { field } =
    findField({ fields: [...(kind?.fields ?? []), ...parts, ...(watched ? [watched] : [])] }, name) ?? {};
  return field && (field.events ?? kind?.events);
}

/** The type's last word says what it is: `DeleteBucketPolicy` removes no `aws_s3_bucket_versioning`. */
const nounOf = (type: string): string[] =>
  wordsOf(type)
    .filter((word) => !VAGUE.has(word))
    .slice(-1);

export function fits(subject: Subject, action: string): boolean {
  const listed = listedActions(subject);
  if (listed?.length) return listed.includes(action);
  const { type, field, status } = subject;
  const isTag = /^(tags|(effective_|user_)?labels)(_all)?(\.|$)/.test(field);
  if (isTagging(action)) return isTag;
  // AWS changes tags only by calls of their own. Elsewhere any update can.
  if (isTag && type.startsWith("aws_")) return false;
  const shares = (words: string[]): boolean => wordsOf(action).some((word) => !VAGUE.has(word) && words.includes(word));
  const noun = nounOf(type);
  if (status === "missing") return isDeletion(action) && shares(noun);
  return shares(wordsOf(field)) || (shares(noun) && !isCreation(action) && !isDeletion(action));
}

function asCall({ eventId, action, at, actor }: Candidate): LoggedCall {
  return { id: eventId, action, time: at.toISOString(), actor };
}

/** The one who made the change, of `events` in the order that they happened. None where two people could have. */
export function culpritAmong(events: Candidate[], subject: Subject): CloudActor | undefined {
  const fitting = events.filter(({ action }) => fits(subject, action)).map(asCall);
  const since = sinceLastApply(fitting);
  // An apply that was followed by drift came from other code than this stack's.
  return soleAuthor(since.length > 0 ? since : fitting.slice(-1));
}

/** The one who made a resource, of `events` that name it. `CreateSubnet` names a VPC too, and makes none. */
export function creatorAmong(events: Candidate[], type: string): CloudActor | undefined {
  const [noun] = nounOf(type);
  return soleAuthor(events.filter(({ action }) => noun && createdBy(action) === noun).map(asCall));
}
