/** Keeps a finding that comes and goes from filling a channel. */
import { CRITICAL } from "../../report/severity";
import { isNewChange, type Seen } from "./seen";

const DAY_MS = 86_400_000;
const QUIET_MS = 7 * DAY_MS;
const NOTICES_BEFORE_QUIET = 2;

/** What channels have been told since the finding was last calm. */
export interface Notified extends Seen {
  count: number;
  /** Of the last notice, in milliseconds. */
  at: number;
  /** A notice is waiting for the quiet time to end. */
  isHeld?: boolean;
}

/** A finding that stayed resolved for this long starts afresh. */
export function hasCalmed(resolvedAt: Date | null, now: Date): boolean {
  return resolvedAt !== null && now.getTime() - resolvedAt.getTime() >= QUIET_MS;
}

/** For a finding that calls for a notice. It is sent unless the result `isHeld`. */
export function damp(told: Notified | null, seen: Seen, now: Date): Notified {
  const at = now.getTime();
  if (!told) return { ...seen, count: 1, at };
  const isCritical = seen.severity === CRITICAL;
  const isNews = seen.severity > told.severity || (isCritical && isNewChange(seen, told));
  const isQuiet = told.count >= NOTICES_BEFORE_QUIET && at - told.at < (isCritical ? DAY_MS : QUIET_MS);
  if (isQuiet && !isNews) return { ...told, isHeld: true };
  if (at - told.at >= QUIET_MS) return { ...seen, count: told.count + 1, at };
  const marks = [...new Set([...told.marks, ...seen.marks])];
  return { marks, severity: Math.max(seen.severity, told.severity), count: told.count + 1, at };
}
