import { describeFailure } from "../failure";
import type { Job } from "../jobs/job";
import { db } from "../runtime";
import type { Notice } from "./notices";
import { send } from "./send";

const RETRY_AFTER_SECONDS = [5, 60, 300, 1800, 7200];
const isDue = (): object => ({ status: "pending", nextAttemptAt: { lte: new Date() } });

export const deliveryJob: Job = {
  name: "delivery",
  concurrency: () => 4,
  async due() {
    return (await db().delivery.findMany({ where: isDue(), select: { id: true }, take: 100 })).map(({ id }) => id);
  },
  async run(id) {
    const delivery = await db().delivery.findFirst({ where: { id, ...isDue() }, include: { channel: true } });
    if (!delivery) return;
    const wait = RETRY_AFTER_SECONDS[delivery.attempts];
    const outcome = await send(delivery.channel, delivery.notice as unknown as Notice, id).then(
      () => ({ status: "sent", sentAt: new Date(), error: null }),
      (error: unknown) => ({
        status: wait === undefined ? "failed" : "pending",
        nextAttemptAt: new Date(Date.now() + (wait ?? 0) * 1000),
        error: describeFailure(error).message,
      }),
    );
    await db().delivery.updateMany({ where: { id }, data: { ...outcome, attempts: { increment: 1 } } });
  },
};
