import { retry } from "../../base/retry";
import type { Grant } from "../access/roles";
import type { Job } from "../jobs/job";
import { log } from "../log";
import { sendMail } from "../notifications/send";
import { db } from "../runtime";
import { readSetting } from "../settings/store";
import { recordedStacks } from "../stacks/recorded";
import { setbackNotice } from "./notices";
import { SETBACKS } from "./status";

/** Emails a requester of a setback, where a mail server is set. The dashboard shows it until they have looked. */
export const newsJob: Job = {
  name: "surgery-news",
  concurrency: () => 2,
  due: async () =>
    (await db().surgery.findMany({ where: { news: "unsent" }, select: { id: true } })).map(({ id }) => id),
  async run(id) {
    const where = { id, news: "unsent" };
    const surgery = await db().surgery.findFirst({ where, omit: { plan: true } });
    if (!surgery) return;
    const user = await db().user.findUnique({ where: { id: surgery.requesterId } });
    const readable = await recordedStacks({ grants: (user?.grants ?? []) as Grant[] }, "read", [surgery.stackId]);
    const stack = readable.get(surgery.stackId);
    if (user && stack && surgery.status in SETBACKS && (await readSetting("smtp"))) {
      const messageId = `${id}-${surgery.status}-${surgery.attempts}`;
      await retry(() => sendMail([user.email], setbackNotice(surgery, stack), messageId), { attempts: 3 }).catch(
        (err: unknown) => log.warn({ err, surgery: id }, "could not email the requester"),
      );
    }
    await db().surgery.updateMany({ where, data: { news: "unread" } });
  },
};
