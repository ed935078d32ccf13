import { z } from "zod";
import { UserError } from "../../base/user-error";

const moment = z.union([z.iso.date(), z.iso.datetime({ offset: true })], {
  error: "Give a day such as 2026-07-01, or a time such as 2026-07-01T00:00:00+02:00.",
});

export const period = {
  from: moment.optional().describe("A UTC day, or a time with its offset. It is included."),
  to: moment.optional().describe("A UTC day, or a time with its offset. It is included."),
};

export function rangeOf({ from, to }: { from?: string; to?: string }): { gte?: Date; lte?: Date } {
  const gte = from ? new Date(from) : undefined;
  const lte = to ? new Date(to.includes("T") ? to : `${to}T23:59:59.999Z`) : undefined;
  if (gte && lte && gte > lte) throw new UserError("The period ends before it starts. Swap its two dates.");
  return { gte, lte };
}
