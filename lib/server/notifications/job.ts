import { describeFailure } from "../failure";
import type { Job } from "../jobs/job";
import { db } from "../runtime";
import { hasLapsed } from "../surgeries/rules";
import type { Notice } from "./notices";
import { RecipientsRefused, send } from "./send";

const RETRY_AFTER_SECONDS = [5, 60, 300, 1800, 7200];
const isDue = (): object => ({ status: "pending", nextAttemptAt: { lte: new Date() } });

/** A request for approval is news only while the surgery still waits for one. */
async function isOutOfDate({ event, data }: Notice): Promise<boolean> {
  if (event !== "approval") return false;
  const { id } = (data as { surgery: { id: string } }).surgery;
  const surgery = await db().surgery.findUnique({ where: { id }, select: { status: true, expiresAt: true } });
  return surgery?.status !== "requested" || hasLapsed(surgery);
}

export const deliveryJob: Job = {
  name: "delivery",
  concurrency: () => 4,
  async due() {
    return (await db().delivery.findMany({ where: isDue(), select: { id: true }, take: 100 })).map(({ id }) => id);
  },
  async run(id) {
    const delivery = await db().delivery.findFirst({ where: { id, ...isDue() }, include: { channel: true } });
    if (!delivery) return;
    const notice = delivery.notice as unknown as Notice;
    if (await isOutOfDate(notice)) {
      return void (await db().delivery.updateMany({ where: { id }, data: { status: "dropped", error: null } }));
    }
    const only = (delivery.refused as string[] | null) ?? undefined;
    const wait = RETRY_AFTER_SECONDS[delivery.attempts];
    const outcome = await send(delivery.channel, notice, { id, only }).then(
      () => ({ status: "sent", sentAt: new Date(), error: null }),
      (error: unknown) => ({
        status: wait === undefined ? "failed" : "pending",
        nextAttemptAt: new Date(Date.now() + (wait ?? 0) * 1000),
        error: describeFailure(error).message,
        refused: error instanceof RecipientsRefused ? error.addresses : undefined,
      }),
    );
    await db().delivery.updateMany({ where: { id }, data: { ...outcome, attempts: { increment: 1 } } });
  },
};
