/** What an account's page says of its events. */
import type { Delivery } from "../../../clouds";
import { db } from "../../runtime";

/** No queue keeps a message longer, so none is counted twice. */
export const MALFORMED_KEPT_DAYS = 14;
export const malformedSince = (): Date => new Date(Date.now() - MALFORMED_KEPT_DAYS * 86_400_000);

export async function storedCursor(address: string): Promise<string | undefined> {
  return (await db().eventQueue.findUnique({ where: { address } }))?.cursor ?? undefined;
}

export async function notePoll(address: string, outcome: { error: string | null; cursor?: string }): Promise<void> {
  const data = { ...outcome, polledAt: new Date() };
  await db().eventQueue.upsert({ where: { address }, create: { address, ...data }, update: data });
}

export async function noteArrivals(address: string, arrivals: Map<string, string>): Promise<void> {
  for (const [accountId, time] of arrivals) {
    const data = { address, happenedAt: new Date(time), receivedAt: new Date() };
    await db().lastEvent.upsert({ where: { accountId }, create: { accountId, ...data }, update: data });
  }
}

/** A message counts once, however often it comes back. */
export async function noteMalformed(address: string, deliveries: Delivery[]): Promise<void> {
  for (const { messageId, malformed: reason } of deliveries) {
    if (!reason) continue;
    const key = { address, messageId };
    await db().malformedMessage.upsert({ where: { address_messageId: key }, create: { ...key, reason }, update: {} });
  }
  if (deliveries.some(({ malformed }) => malformed))
    await db().malformedMessage.deleteMany({ where: { address, at: { lt: malformedSince() } } });
}

export async function forgetOtherQueues(addresses: string[]): Promise<void> {
  const where = { address: { notIn: addresses } };
  await db().eventQueue.deleteMany({ where });
  await db().malformedMessage.deleteMany({ where });
}
