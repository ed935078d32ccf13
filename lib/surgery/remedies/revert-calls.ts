/** A revert by our own calls: for stray parts, and where there is no provider. It takes the sweep's readings. */
import { isObject, type Json } from "../../base/json";
import { UserError } from "../../base/user-error";
import {
  type CloudPart,
  parentOfType,
  withRemovals,
  costsOf,
  planRevert,
  type RevertOffer,
  SAVED_PLAN,
  type WantedChange,
} from "../../clouds";
import type { Difference } from "../../drift/difference";
import { type Attributes, items } from "../../drift/attributes";
import { fieldValue, findField, ruleOf } from "../../drift/field-values";
import { MASK } from "../../report/types";
import type { ComparedResource } from "../../scan/types";
import { secretsOf } from "../../terraform/state-secrets";
import { fingerprintOf } from "../plan/fingerprint";
import { holds, liveValue, reversed } from "../plan/live-values";
import { plannedChange, type Planning } from "../plan/planning";
import { secretLooking } from "../plan/secret-values";
import { valueAtPath } from "../plan/value-changes";
import { changedAgain, type Move, type Work } from "./revert-records";

/** Why our calls cannot revert a field. Those that were asked for are first tried together, as some must move. */
export function callRefusals(
  swept: ComparedResource,
  asked: Difference[],
): (difference: Difference) => string | undefined {
  const movable = asked.filter(({ field }) => !(swept.read && findField(swept.read.kind, field)?.field.fixed));
  const together = offerFor(swept, movesOf(swept, movable)).offered ? movable : [];
  return (difference) => {
    const moves = movesOf(swept, [difference]);
    if (moves.length === 0 && swept.result.failed)
      return `${difference.field} could not be read: ${swept.result.reason}`;
    if (difference.stray && !(swept.read?.kind.revert && findField(swept.read.kind, difference.field)))
      return `${difference.field} is left alone: Suture has no call that removes it. Remove it by hand, or accept it.`;
    if (moves.length === 0) return `${difference.field} is left alone: no update in place restores it. ${SAVED_PLAN}`;
    const whenDone = removalsOf(swept, [difference.field])[0]?.removal!.whenDone;
    if (whenDone && moves[0]!.added?.length === 0) return whenDone;
    const offer = offerFor(swept, moves);
    return together.includes(difference) || offer.offered ? undefined : offer.reason;
  };
}

export function movesOf(swept: ComparedResource, chosen: Difference[]): Move[] {
  return chosen.flatMap(({ field, sensitive }): Move[] => {
    const own = swept.differences.find((difference) => difference.field === field);
    if (!own) return [];
    const { declared: value, live: from, removed } = own;
    const [part] = removalsOf(swept, [field]);
    const isThere = (item: Json): boolean => items(fieldValue(part!, swept.read!.live!)).includes(item);
    const added = part?.removal!.whenDone ? own.added?.filter(isThere) : own.added;
    return [{ field, value, from, added, removed, sensitive: own.sensitive || sensitive }];
  });
}

/** The moves that lead back, without those that the cloud has made already. */
export function movesBack({ read, result }: ComparedResource, done: Move[]): Move[] {
  if (!read?.live)
    throw new UserError(`${result.address} could not be read: ${result.reason ?? "it is gone"}`, "unavailable");
  const { kind, live } = read;
  return done.flatMap((move): Move[] => {
    const back = reversed(move);
    if (holds(kind, live, back)) return [];
    const isOfItems = (move.added || move.removed) && ruleOf(findField(kind, move.field)!.field, live).name === "set";
    if (isOfItems || holds(kind, live, move)) return [{ ...back, from: liveValue(kind, live, move.field) }];
    throw changedAgain(result.address!, move.field);
  });
}

function offerFor({ read }: ComparedResource, moves: WantedChange[], earlier?: Attributes): RevertOffer {
  if (!read?.live) return { offered: false, reason: `Suture has no call for this type. ${SAVED_PLAN}` };
  return planRevert(read.kind, read.target, read.live, moves, earlier);
}

function removalsOf({ result }: ComparedResource, fields: string[]): CloudPart[] {
  return parentOfType(result.type)?.parts.filter(({ name, removal }) => removal && fields.includes(name)) ?? [];
}

/** Reads it again where `fields` name parts, with all that their calls need. */
export async function withParts(swept: ComparedResource, fields: string[]): Promise<ComparedResource> {
  const { read, result } = swept;
  const parts = removalsOf(swept, fields);
  if (parts.length === 0 || !read?.live) return swept;
  const kind = withRemovals(read.kind, parts);
  const reading = await read.session.readFresh(kind, read.target);
  if (reading.status === "found") return { ...swept, read: { ...read, kind, live: reading.live } };
  const why = reading.status === "failed" ? reading.reason : "it is gone";
  throw new UserError(`${result.address} could not be read: ${why}`, "unavailable");
}

export async function workByCalls(
  { id, state }: Planning,
  resource: ComparedResource,
  moves: Move[],
  earlier?: Attributes,
): Promise<Work> {
  const { address = "", crn = "", type } = resource.result;
  const offer = offerFor(resource, moves, earlier);
  if (!offer.offered) throw new UserError(`${address} cannot be changed. ${offer.reason}`, "conflict");
  const secrets = { ...offer.secrets };
  const hidden = secretTexts(resource, moves, secretsOf(state));
  const conceal = (calls: typeof offer.plan.steps) =>
    calls.map((call) => ({
      ...call,
      input: concealed(call.input, hidden, secrets) as typeof call.input,
      summary: hidden.reduce((text, secret) => text.replaceAll(secret, MASK), call.summary),
    }));
  const [steps, always] = [conceal(offer.plan.steps), conceal(offer.plan.always)];
  const fingerprint = await fingerprintOf({ moves, secrets }, id);
  const changes = moves.map(({ value, ...move }) => ({ ...move, to: value }));
  const { live } = resource.read!;
  const hasParts =
    removalsOf(
      resource,
      moves.map(({ field }) => field),
    ).length > 0;
  return {
    planned: { address, crn, fingerprint, region: offer.plan.region, steps, always },
    record: { address: resource.instance!.address, moves, secrets, earlier: hasParts ? live : undefined },
    type,
    changes: changes.map(plannedChange),
    warnings: [...offer.plan.costs, ...costsOf(type, changes, live!)],
  };
}

/** A kind hides the fields that are always secret. Any other may be secret through its variable, or the state's marks. */
function secretTexts(
  { read, instance, declared, differences }: ComparedResource,
  moves: Move[],
  known: string[],
): string[] {
  const leaves = (value: unknown): string[] =>
    typeof value === "object" ? Object.values(value ?? {}).flatMap(leaves) : value === undefined ? [] : [String(value)];
  const marked = (instance?.sensitivePaths ?? []).filter(
    ([name]) => !findField(read!.kind, String(name))?.field.sensitive,
  );
  const secretTags = (declared?.keys(["tags"]).keys ?? [])
    .map((key) => ["tags", key])
    .filter((path) => declared?.get(path).sensitive);
  const values = [
    ...moves.filter((move) => move.sensitive).map(({ value, from }) => [value, from]),
    ...differences.filter((difference) => difference.sensitive).map(({ live }) => live),
    // Some calls send back values that have not drifted, such as a bucket's other tags.
    ...secretLooking(read!.kind.type, read!.live!, known)
      .filter(({ value }) => typeof value === "string")
      .map(({ value }) => value),
    ...[...marked, ...secretTags].map((path) => valueAtPath(read!.live as Json, path)),
  ];
  return [...new Set(leaves(values))].filter((text) => text !== "" && text !== "true" && text !== "false");
}

function concealed(value: Json, hidden: string[], secrets: Record<string, Json>): Json {
  if (Array.isArray(value)) return value.map((item) => concealed(item, hidden, secrets));
  if (isObject(value)) {
    if ("$secret" in value) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, concealed(item, hidden, secrets)]));
  }
  const text = String(value);
  if (!hidden.some((secret) => (secret.length < 4 ? text === secret : text.includes(secret)))) return value;
  const name = `value ${Object.keys(secrets).length + 1}`;
  secrets[name] = value;
  return { $secret: name };
}
