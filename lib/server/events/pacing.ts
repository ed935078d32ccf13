/** When to read. The first event is answered at once, and a burst ever more slowly. Times are in milliseconds. */
import type { Reread } from "../db/client";
import { isAddress } from "./targets";

const SECOND = 1000;
const MINUTE = 60 * SECOND;

/** `gaps` is the least time after each read of a burst. A burst is over once nothing has waited for `calm`. */
const ONE_RESOURCE = { gaps: [5 * SECOND, 25 * SECOND, 2 * MINUTE, 5 * MINUTE], calm: 30 * SECOND };
const MANY_RESOURCES = { gaps: [30 * SECOND, 2 * MINUTE, 10 * MINUTE], calm: 10 * MINUTE };

export type Pace = Omit<Reread, "stackId">;

/** The events of one batch that are about one target. */
export interface Asking {
  target: string;
  first: number;
  last: number;
  /** One of them says that Terraform or Suture made it. */
  isApply: boolean;
}

const paceOf = (target: string): typeof ONE_RESOURCE => (isAddress(target) ? ONE_RESOURCE : MANY_RESOURCES);

function nextRound({ target, rounds, readAt }: Pace, now: number): Date {
  const { gaps } = paceOf(target);
  const gap = gaps[Math.min(rounds, gaps.length) - 1];
  return new Date(Math.max(now, readAt && gap ? readAt.getTime() + gap : now));
}

export function afterEvents(known: Pace | undefined, { target, first, last, isApply }: Asking, now: number): Pace {
  const unread = { dueAt: null, since: null, applyAt: null, heldSince: null, readAt: null };
  const row = known ?? { ...unread, target, until: new Date(last), asked: 0, answered: 0, rounds: 0, failures: 0 };
  const isCalm = row.asked === row.answered && now - (row.readAt?.getTime() ?? 0) >= paceOf(target).calm;
  const next: Pace = {
    ...row,
    since: new Date(Math.min(first, row.since?.getTime() ?? first)),
    until: new Date(Math.max(last, row.until.getTime())),
    applyAt: isApply ? new Date(now) : row.applyAt,
    asked: row.asked + 1,
    rounds: isCalm ? 0 : row.rounds,
  };
  // More events do not hurry a read that keeps failing.
  return { ...next, dueAt: row.failures > 0 && row.dueAt ? row.dueAt : nextRound(next, now) };
}
