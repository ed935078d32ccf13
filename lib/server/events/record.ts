/** Takes events in. What they ask for is in the database when this returns, so their messages can then be deleted. */
import { retry } from "../../base/retry";
import { describeLocation } from "../../backends/location";
import type { ChangeEvent, CloudEvent, StateWrite } from "../../clouds/events";
import { chunks } from "../db/chunks";
import { isUniqueViolation, type Prisma, toJson, type Tx } from "../db/client";
import { db, runtime, transaction } from "../runtime";
import { SCAN_JOB } from "../scans/enqueue";
import { locationOf } from "../stacks/state-source";
import { isCreation } from "./actions";
import { CREATION, creationMarks } from "./creators";
import { matchEvents } from "./match";
import type { Asking } from "./pacing";
import { askForRereads, lockStack } from "./rereads";
import { serviceTarget, WHOLE_STACK } from "./targets";

const EVENTS_A_TRANSACTION = 500;
const ATTEMPTS = 5;

export interface Recorded {
  /** Those that had not been seen before. */
  fresh: number;
  /** Of those, the ones that named a managed resource or a registered state. */
  matched: number;
}

/** What one event means for one stack. */
interface Effect {
  event: CloudEvent;
  stackId: string;
  targets: string[];
  /** Set when it belongs on the stack's timeline. */
  addresses?: string[];
  /** Set when it may have made a resource that the stack's search will find. */
  marks?: string[];
}

/** PostgreSQL cannot store a NUL or half a character, nor index a long text. */
const storable = (text: string): string => text.slice(0, 300).replaceAll("\0", "").toWellFormed();
const seenIdOf = ({ cloud, id }: CloudEvent): string => storable(`${cloud} ${id}`);

/** Safe to call again with the same events, and from several processes at once. */
export async function recordEvents(events: CloudEvent[]): Promise<Recorded> {
  const total = { fresh: 0, matched: 0 };
  const distinct = new Map(events.map((event) => [seenIdOf(event), event]));
  // One order for every caller, or two could each hold an id that the other wants.
  for (const ids of chunks([...distinct.keys()].sort(), EVENTS_A_TRANSACTION)) {
    const batch = ids.map((id) => distinct.get(id)!);
    // Another worker may be recording the same event at this moment.
    const { fresh, matched } = await retry(() => recordBatch(batch), { attempts: ATTEMPTS, when: isUniqueViolation });
    total.fresh += fresh;
    total.matched += matched;
  }
  return total;
}

async function recordBatch(events: CloudEvent[]): Promise<Recorded> {
  const seen = await db().seenEvent.findMany({ where: { id: { in: events.map(seenIdOf) } }, select: { id: true } });
  const seenIds = new Set(seen.map(({ id }) => id));
  const fresh = events.filter((event) => !seenIds.has(seenIdOf(event)));
  if (fresh.length === 0) return { fresh: 0, matched: 0 };
  const effects = [
    ...(await effectsOfChanges(fresh.filter((event) => event.kind === "change"))),
    ...(await effectsOfWrites(fresh.filter((event) => event.kind === "state"))),
  ];
  const stackIds = [...new Set(effects.map(({ stackId }) => stackId))].sort();
  await transaction(async (tx) => {
    await tx.seenEvent.createMany({
      data: fresh.map((event) => ({ id: seenIdOf(event), account: "account" in event ? storable(event.account) : "" })),
    });
    for (const id of stackIds) {
      const own = effects.filter(({ stackId }) => stackId === id);
      if (await lockStack(tx, id)) await storeEffects(tx, id, own);
    }
  });
  const due = await db().reread.groupBy({
    by: ["stackId"],
    where: { stackId: { in: stackIds }, dueAt: { lte: new Date() } },
  });
  for (const { stackId } of due) await runtime().queue.send(SCAN_JOB, stackId);
  const matched = new Set(effects.flatMap(({ event, addresses }) => (addresses ? [event] : [])));
  return { fresh: fresh.length, matched: matched.size };
}

async function effectsOfChanges(given: ChangeEvent[]): Promise<Effect[]> {
  if (given.length === 0) return [];
  const events = given.map((event) => ({ ...event, account: storable(event.account) }));
  const matches = await matchEvents(events);
  const inventories = await db().stack.findMany({
    where: { kind: "inventory", account: { cloudId: { in: [...new Set(events.map(({ account }) => account))] } } },
    select: { id: true, account: { select: { cloudId: true } } },
  });
  return events.flatMap((event, at): Effect[] => {
    const { addresses: named, stacksOfService } = matches[at]!;
    const isNew = isCreation(event.action);
    // A call that makes a resource also names the managed ones that it is put in.
    const searchers = inventories.filter(({ account }) => account!.cloudId === event.account && (isNew || !named.size));
    // What an apply makes is in no index yet, and the read of its service brings the index up to date.
    const readers = named.size === 0 && (!isNew || event.actor.via === "terraform") ? stacksOfService : [];
    const targets = [storable(serviceTarget(event))];
    return [
      ...[...named].map(([stackId, addresses]) => ({ event, stackId, targets: addresses, addresses })),
      ...searchers.map(({ id }) => ({ event, stackId: id, targets, marks: isNew ? creationMarks(event) : undefined })),
      ...readers.map((stackId) => ({ event, stackId, targets })),
    ];
  });
}

/** Only the state's own object counts, and not its lock file or a backup beside it. */
async function effectsOfWrites(writes: StateWrite[]): Promise<Effect[]> {
  if (writes.length === 0) return [];
  const stacks = await db().stack.findMany({
    where: { backend: { type: { in: ["s3", "gcs"] } } },
    select: { id: true, location: true },
  });
  const places = stacks.map((stack) => ({ id: stack.id, url: describeLocation(locationOf(stack)) }));
  return writes.flatMap((event) => {
    const written = `${event.cloud === "gcp" ? "gs" : "s3"}://${event.bucket}/${event.key}`;
    return places
      .filter(({ url }) => url === written)
      .map(({ id }) => ({ event, stackId: id, targets: [WHOLE_STACK], addresses: [] }));
  });
}

/** A clock that runs ahead must not put off the reads that follow an event. */
function timeOf({ time }: CloudEvent): number {
  return Math.min(Date.parse(time) || Infinity, Date.now());
}

function rowOf({ event, stackId, marks, addresses = marks ?? [] }: Effect): Prisma.StackEventCreateManyInput {
  const kind = marks ? CREATION : event.kind;
  const row = { stackId, eventId: storable(event.id), kind, at: new Date(timeOf(event)), addresses };
  if (event.kind === "state") return row;
  const { account, region, service, action } = event;
  const cleaned = (texts: object): Record<string, string> =>
    Object.fromEntries(Object.entries(texts).flatMap(([name, text]) => (text ? [[name, storable(text)]] : [])));
  return { ...row, ...cleaned({ account, region, service, action }), actor: toJson(cleaned(event.actor)) };
}

async function storeEffects(tx: Tx, stackId: string, effects: Effect[]): Promise<void> {
  const rows = effects.filter(({ addresses, marks }) => addresses ?? marks).map(rowOf);
  // The timeline outlasts the record of what was seen, so a very late copy can already be on it.
  await tx.stackEvent.deleteMany({ where: { stackId, eventId: { in: rows.map(({ eventId }) => eventId) } } });
  await tx.stackEvent.createMany({ data: rows });
  // A scan that saw the new state before this event came has put the same apply on the timeline.
  for (const { at } of rows.filter(({ kind }) => kind === "state"))
    await tx.milestone.deleteMany({ where: { stackId, kind: "apply", at: { gte: at } } });
  const askings = effects.flatMap(({ event, targets }) => {
    const time = timeOf(event);
    const isApply = event.kind === "change" && ["terraform", "suture"].includes(event.actor.via);
    return targets.map((target): Asking => ({ target, first: time, last: time, isApply }));
  });
  await askForRereads(tx, stackId, askings);
}
