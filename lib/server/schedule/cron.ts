import { Cron } from "croner";
import { z } from "zod";
import { sha256 } from "../../secrets/encryption";

const MAX_SPREAD_MS = 10 * 60_000;

function parse(expression: string): Cron {
  return new Cron(expression, { timezone: "UTC", mode: "5-part" });
}

export const cronSchema = z
  .string()
  .trim()
  .max(100)
  .refine((expression) => {
    try {
      return !expression.includes(":") && parse(expression).nextRuns(2).length === 2;
    } catch {
      return false;
    }
  }, "Give five cron fields in UTC, such as 0 */6 * * * for every six hours.");

/**
 * The first run after `now`, so runs missed in downtime collapse into the one that is overdue. Each stack is held
 * back by its own fixed delay, so that those with one schedule do not all start together.
 */
export function nextRun(expression: string, stackId: string, now = new Date()): Date {
  const cron = parse(expression);
  const [first, second] = cron.nextRuns(2, new Date(0)) as [Date, Date];
  const delay = parseInt(sha256(stackId).slice(0, 8), 16) % Math.min(MAX_SPREAD_MS, second.getTime() - first.getTime());
  return new Date(cron.nextRun(new Date(now.getTime() - delay))!.getTime() + delay);
}
