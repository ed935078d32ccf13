/** Finds the resources that events name, by key alone, so that the size of the installation does not matter. */
import { groupBy } from "../../base/maps";
import type { ChangeEvent } from "../../clouds/events";
import { chunks } from "../db/chunks";
import type { ResourceName } from "../db/client";
import { db } from "../runtime";
import { keysOfEvent, serviceKey } from "./names";

/** A name that more resources than this bear is a common word. */
const MOST_BEARERS = 25;

export interface Match {
  /** By stack. */
  addresses: Map<string, string[]>;
  /** The stacks that have resources of the event's service there. */
  stacksOfService: string[];
}

type Names = Map<string, ResourceName[]>;

const resourceOf = ({ stackId, address }: ResourceName): string => `${stackId} ${address}`;

async function lookUp(keys: string[], accounts: string[]): Promise<Names> {
  const found: ResourceName[][] = [];
  for (const some of chunks([...new Set(keys)]))
    found.push(await db().resourceName.findMany({ where: { key: { in: some }, account: { in: [...accounts, ""] } } }));
  return groupBy(found.flat(), ({ key }) => key);
}

function bearers(names: Names, key: string, { account, region }: ChangeEvent): ResourceName[] {
  return (names.get(key) ?? []).filter(
    (row) => (!row.account || row.account === account) && (!row.region || !region || row.region === region),
  );
}

/** `found` has the bearers of each of an event's names. */
function select(found: ResourceName[][]): ResourceName[] {
  const labelled = new Set(found.flatMap((rows) => rows.filter(({ role }) => role === "label").map(resourceOf)));
  const namesAPart = found.some((rows) => rows.some(({ role }) => role === "part"));
  return found.flatMap((rows) => {
    const own = rows.filter(({ role }) => role === "own" || role === "part");
    const parts = rows.filter(({ role }) => role === "parent");
    // Of a parent's many parts, such as a zone's records, those that the event names are enough.
    const named = parts.filter((row) => labelled.has(resourceOf(row)));
    const isNarrowed = parts.length > MOST_BEARERS && (named.length > 0 || namesAPart);
    return [...(own.length > MOST_BEARERS ? [] : own), ...(isNarrowed ? named : parts)];
  });
}

/** By part, the rows that name its parents. */
async function parentsOf(rows: ResourceName[]): Promise<Names> {
  const parts = rows.filter(({ role }) => role === "part");
  const found: ResourceName[][] = [];
  for (const [stackId, ofStack] of groupBy(parts, (row) => row.stackId)) {
    for (const some of chunks([...new Set(ofStack.map(({ address }) => address))]))
      found.push(await db().resourceName.findMany({ where: { stackId, address: { in: some }, role: "parent" } }));
  }
  return groupBy(found.flat(), resourceOf);
}

/** One match for each event, in order. */
export async function matchEvents(events: ChangeEvent[]): Promise<Match[]> {
  const accounts = [...new Set(events.map(({ account }) => account))];
  const keys = events.map(keysOfEvent);
  const names = await lookUp([...keys.flat(), ...events.map(({ service }) => serviceKey(service))], accounts);
  const direct = events.map((event, at) => select(keys[at]!.map((key) => bearers(names, key, event))));
  const links = await parentsOf(direct.flat());
  const parentKeys = [...links.values()].flat().map(({ key }) => key);
  const parentNames = await lookUp(parentKeys, accounts);

  return events.map((event, at) => {
    const parents = direct[at]!.flatMap((row) => (row.role === "part" && links.get(resourceOf(row))) || [])
      .flatMap(({ key }) => bearers(parentNames, key, event))
      .filter(({ role }) => role === "own");
    const byStack = [...groupBy([...direct[at]!, ...parents], ({ stackId }) => stackId)];
    return {
      addresses: new Map(byStack.map(([id, rows]) => [id, [...new Set(rows.map(({ address }) => address))].sort()])),
      stacksOfService: [...new Set(bearers(names, serviceKey(event.service), event).map(({ stackId }) => stackId))],
    };
  });
}
