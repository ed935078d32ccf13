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
  const isAnswered = row.asked === row.answered && !row.heldSince;
  const isCalm = isAnswered && now - (row.readAt?.getTime() ?? 0) >= paceOf(target).calm;
  const next: Pace = {
    ...row,
    since: new Date(Math.min(first, row.since?.getTime() ?? first)),
    until: new Date(Math.max(last, row.until.getTime())),
    // An apply that was read and left nothing wrong does not delay the next person's change.
    applyAt: isApply ? new Date(now) : isAnswered ? null : row.applyAt,
    asked: row.asked + 1,
    rounds: isCalm ? 0 : row.rounds,
  };
  // More events do not hurry a read that keeps failing.
  return { ...next, dueAt: row.failures > 0 && row.dueAt ? row.dueAt : nextRound(next, now) };
}

/** After a read that shows nothing new, the cloud gets until these times to catch up. */
const LOOK_AGAIN = [5 * SECOND, 30 * SECOND];
/** How long an event's word is taken that an apply is under way. */
const APPLY_GRACE = 10 * MINUTE;
/** No lock, and no run of such events, holds a result back for longer. */
const LONGEST_HOLD = 60 * MINUTE;
const RETRY_AFTER = [10 * SECOND, MINUTE];

/** How a read of a target went. `handed-on` leaves it to a scan of the whole stack. */
export type Outcome = "changed" | "unchanged" | "held" | "failed" | "handed-on";

export function claimsApply(row: Pick<Pace, "applyAt"> | undefined, now: number): boolean {
  return now - (row?.applyAt?.getTime() ?? 0) < APPLY_GRACE;
}

export function mayWait(row: Pick<Pace, "heldSince"> | undefined, now: number): boolean {
  return now - (row?.heldSince?.getTime() ?? now) < LONGEST_HOLD;
}

/** The longer it has waited, the less often it looks. */
export function afterWaiting(row: Pace, now: number, atLeast = 5 * SECOND): Pace {
  const heldSince = row.heldSince ?? new Date(now);
  const wait = Math.max(atLeast, Math.min((now - heldSince.getTime()) / 2, MINUTE));
  return { ...row, heldSince, dueAt: new Date(now + wait) };
}

export function isOutOfTries({ failures }: Pace): boolean {
  return failures >= RETRY_AFTER.length;
}

function lookAgainAt(row: Pace, events: number, outcome: Outcome, now: number): Date | undefined {
  // The change that shows may be only the first of several.
  if (!isAddress(row.target) || (outcome === "changed" && events <= 1)) return undefined;
  const last = LOOK_AGAIN.at(-1)!;
  if (row.rounds > 2 && now - row.until.getTime() >= last) return undefined;
  const waits = row.rounds <= 1 && outcome === "unchanged" ? LOOK_AGAIN : [last];
  const time = waits.map((wait) => (row.readAt?.getTime() ?? 0) + wait).find((one) => one > now);
  return time === undefined ? undefined : new Date(time);
}

/** `asked` is the row's count when the read began. */
export function afterRead(before: Pace, asked: number, outcome: Outcome, now: number): Pace {
  const events = asked - before.answered;
  if (outcome === "failed")
    return { ...before, failures: before.failures + 1, dueAt: new Date(now + RETRY_AFTER[before.failures]!) };
  const readAt = events > 0 ? new Date(now) : before.readAt;
  const rounds = before.rounds + Number(events > 0 || !before.heldSince);
  const row: Pace = { ...before, answered: asked, rounds, readAt, failures: 0 };
  if (outcome === "held") return afterWaiting(row, now, isAddress(row.target) ? undefined : 2 * MINUTE);
  if (row.asked > asked) return { ...row, heldSince: null, dueAt: nextRound(row, now) };
  if (outcome === "handed-on") return { ...row, dueAt: null };
  const dueAt = lookAgainAt(row, events, outcome, now);
  return { ...row, heldSince: null, ...(dueAt ? { dueAt } : { dueAt: null, since: null, applyAt: null }) };
}
