/** Resource Graph's record of changes as a source of events. It needs no setup, and is some minutes late. */
import { pause } from "../../base/retry";
import type { Account } from "../account";
import type { EventsModule, EventSource } from "../events";
import { openArm } from "./arm";
import { changeOf, changesQuery, TABLES } from "./changes";
import type { AzureConfig } from "./tokens";

const MINUTE = 60_000;
export const POLL = {
  everyMs: MINUTE,
  /** A change can appear this long after its own time, so each poll reads that far back again. */
  overlapMs: 30 * MINUTE,
  /** After a longer stop, the scheduled scans have found the rest. */
  longestCatchUpMs: 24 * 60 * MINUTE,
};

function open(account: Account): EventSource {
  const { subscriptionId, write } = account.config as AzureConfig;
  const arm = openArm(account, subscriptionId);
  let recorded = new Set<string>();
  let polledAt = 0;
  return {
    async receive(cursor) {
      await pause(Math.max(0, polledAt + POLL.everyMs - Date.now()));
      polledAt = Date.now();
      const last = Math.min(Date.parse(cursor ?? "") || polledAt, polledAt);
      const since = new Date(Math.max(last - POLL.overlapMs, polledAt - POLL.longestCatchUpMs));
      const rows = await Promise.all(Object.values(TABLES).map((table) => arm.query(changesQuery(table, since))));
      const events = rows.flat().flatMap((row) => changeOf(row, write?.clientId)?.event ?? []);
      recorded = new Set(events.map(({ id }) => id).filter((id) => recorded.has(id)));
      const fresh = events.filter(({ id }) => !recorded.has(id));
      return {
        deliveries: fresh.map((event) => ({ events: [event], messageId: event.id, receipt: event.id })),
        cursor: new Date(polledAt).toISOString(),
      };
    },
    async acknowledge(deliveries) {
      for (const { receipt } of deliveries) recorded.add(receipt);
    },
    check: async () => void (await arm.query(changesQuery(TABLES.resources, new Date()))),
  };
}

export const AZURE_EVENTS: EventsModule = {
  addressOf(config) {
    const { events, subscriptionId } = config as AzureConfig;
    return events && `resource-graph:${subscriptionId}`;
  },
  open,
  setup: () => [],
};
