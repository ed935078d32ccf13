import { db } from "../runtime";

/** Counts `amount` uses in the current fixed window, across all processes. Returns the total and when it resets. */
export async function countInWindow(
  name: string,
  windowMs: number,
  amount = 1,
): Promise<{ used: number; resetsAt: number }> {
  const resetsAt = (Math.floor(Date.now() / windowMs) + 1) * windowMs;
  const key = `${name}@${resetsAt}`;
  const { used } = await db().rateWindow.upsert({
    where: { key },
    create: { key, used: amount, expiresAt: new Date(resetsAt) },
    update: { used: { increment: amount } },
  });
  return { used, resetsAt };
}

/** Whether `name` has been seen before, by any process. It is remembered for `memoryMs`. */
export async function isRepeat(name: string, memoryMs: number): Promise<boolean> {
  const create = { key: name, used: 1, expiresAt: new Date(Date.now() + memoryMs) };
  return (await db().rateWindow.upsert({ where: { key: name }, create, update: { used: { increment: 1 } } })).used > 1;
}

export async function clearWindow(name: string, resetsAt: number): Promise<void> {
  await db().rateWindow.deleteMany({ where: { key: `${name}@${resetsAt}` } });
}
