import type { Job } from "../jobs/job";
import { db, transaction } from "../runtime";
import { addScan } from "../scans/enqueue";
import { nextRun } from "./cron";

export const scheduleJob: Job = {
  name: "schedule",
  concurrency: () => 4,
  async due() {
    return (await db().stack.findMany({ where: { nextScanAt: { lte: new Date() } }, select: { id: true } })).map(
      ({ id }) => id,
    );
  },
  run: (id) =>
    transaction(async (tx) => {
      const due = { id, nextScanAt: { lte: new Date() } };
      const stack = await tx.stack.findFirst({ where: due });
      if (!stack) return;
      const { count } = await tx.stack.updateMany({
        where: due,
        data: { nextScanAt: stack.schedule ? nextRun(stack.schedule, id) : null },
      });
      if (count === 1) await addScan(tx, id, { trigger: "schedule" });
    }),
};
