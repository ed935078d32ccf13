/** Whether an event can be what made a finding. A wrong name is far worse than none. */
import { kindOf, parentOfType } from "../../clouds";
import type { EventActor } from "../../clouds/events";
import { findField } from "../../drift/field-values";
import type { Finding } from "../db/client";
import { createdBy, isCreation, isDeletion, isTagging, wordsOf } from "./actions";

export interface Candidate {
  eventId: string;
  action: string;
  at: Date;
  actor: EventActor;
}

export type Culprit = Candidate & { name: string };

type Subject = Pick<Finding, "type" | "field" | "status">;

/** They are in the names of too many actions and fields to tie one to the other. */
const VAGUE = new Set(["aws", "google", "id", "arn", "name", "type", "in", "set", "configuration", "attribute"]);

function listedActions({ type, field: name, status }: Subject): string[] | undefined {
  const kind = kindOf(type);
  if (status === "missing") return (kind as { deletedBy?: string[] } | undefined)?.deletedBy;
  const { parts = [], watched } = parentOfType(type) ?? {};
  const { field } =
    findField({ fields: [...(kind?.fields ?? []), ...parts, ...(watched ? [watched] : [])] }, name) ?? {};
  return field && (field.events ?? kind?.events);
}

/** Lambda and CloudFront add their API's date to an action's name. */
const undated = (action: string): string => action.replace(/\d{4}_?\d\d_?\d\d(v\d)?$/, "");

/** The type's last word says what it is: `DeleteBucketPolicy` removes no `aws_s3_bucket_versioning`. */
const nounOf = (type: string): string[] =>
  wordsOf(type)
    .filter((word) => !VAGUE.has(word))
    .slice(-1);

export function fits(subject: Subject, action: string): boolean {
  const listed = listedActions(subject);
  if (listed?.length) return listed.includes(undated(action));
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

const whoOf = ({ actor }: Candidate): string | undefined => actor.person ?? actor.principal ?? actor.tool;

/** The last of `events`, if they are all one person's. */
function onePersons(events: Candidate[]): Culprit | undefined {
  const last = events.at(-1);
  const name = last && whoOf(last);
  return name && events.every((event) => whoOf(event) === name) ? { ...last, name } : undefined;
}

/** The one who made the change, of `events` in the order that they happened. None where two people could have. */
export function culpritAmong(events: Candidate[], subject: Subject): Culprit | undefined {
  const fitting = events.filter(({ action }) => fits(subject, action));
  // An apply or a revert puts the declared value back, so what came before it explains nothing.
  const reset = fitting.findLastIndex(({ actor }) => actor.via === "terraform" || actor.via === "suture");
  const since = fitting.slice(reset === fitting.length - 1 ? reset : reset + 1);
  return since.at(-1)?.actor.via === "suture" ? undefined : onePersons(since);
}

/** The one who made a resource, of `events` that name it. `CreateSubnet` names a VPC too, and makes none. */
export function creatorAmong(events: Candidate[], type: string): Culprit | undefined {
  const [noun] = nounOf(type);
  return onePersons(events.filter(({ action }) => noun && createdBy(undated(action)) === noun));
}
