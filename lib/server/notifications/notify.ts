import { labelsOf } from "../access/scope";
import { type Stack, toJson, type Tx } from "../db/client";
import { channelConfigSchema } from "./channel";
import type { Notice } from "./notices";

/** Queues a delivery to each channel that wants it, in the caller's transaction. One `eventKey` is told once. */
export async function notify(
  tx: Tx,
  eventKey: string,
  stack: Pick<Stack, "id" | "name" | "labels">,
  notice: Notice,
): Promise<void> {
  const labels = labelsOf(stack);
  const stored = toJson({ ...notice, data: { stack: { id: stack.id, name: stack.name, labels }, ...notice.data } });
  for (const { id: channelId, config } of await tx.channel.findMany()) {
    const wanted = channelConfigSchema.parse(config);
    if (
      !wanted.events.some((event) => event === notice.event) ||
      !wanted.labels.every((label) => labels.includes(label))
    )
      continue;
    await tx.delivery.upsert({
      where: { channelId_eventKey: { channelId, eventKey } },
      create: { channelId, eventKey, notice: stored },
      update: {},
    });
  }
}
