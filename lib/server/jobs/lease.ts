import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { isUniqueViolation } from "../db/client";
import { log } from "../log";
import { db, runtime } from "../runtime";

const leaseMs = (): number => runtime().config.leaseSeconds * 1000;

async function acquire(key: string, owner: string): Promise<boolean> {
  const data = { owner, expiresAt: new Date(Date.now() + leaseMs()) };
  const held = await db().lease.findUnique({ where: { key } });
  if (held) {
    if (held.expiresAt > new Date()) return false;
    return (await db().lease.updateMany({ where: { key, expiresAt: { lte: new Date() } }, data })).count === 1;
  }
  try {
    await db().lease.create({ data: { key, ...data } });
    return true;
  } catch (error) {
    if (isUniqueViolation(error)) return false;
    throw error;
  }
}

/** Runs `work` unless another holder, in any process, is alive. Returns whether it ran. */
export async function withLease(key: string, work: (signal: AbortSignal) => Promise<void>): Promise<boolean> {
  const owner = `${hostname()} ${process.pid} ${randomUUID()}`;
  if (!(await acquire(key, owner))) return false;

  const lost = new AbortController();
  const giveUp = (): void => lost.abort(new Error(`The lease on ${key} was lost.`));
  // Unable to renew, we must assume that someone takes over, and stop before they may start.
  const deadline = setTimeout(giveUp, leaseMs() * 0.9);
  const heartbeat = setInterval(() => {
    db()
      .lease.updateMany({ where: { key, owner }, data: { expiresAt: new Date(Date.now() + leaseMs()) } })
      .then(({ count }) => (count === 1 ? deadline.refresh() : giveUp()))
      .catch((err: unknown) => log.warn({ err, key }, "could not renew a lease"));
  }, leaseMs() / 6);

  try {
    await work(lost.signal);
    return true;
  } finally {
    clearInterval(heartbeat);
    clearTimeout(deadline);
    await db()
      .lease.deleteMany({ where: { key, owner } })
      .catch((err: unknown) => log.warn({ err, key }, "could not release a lease; it will expire"));
  }
}

export async function heldLeases(): Promise<Set<string>> {
  const rows = await db().lease.findMany({ where: { expiresAt: { gt: new Date() } }, select: { key: true } });
  return new Set(rows.map((row) => row.key));
}
