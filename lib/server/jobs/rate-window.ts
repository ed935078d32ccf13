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

export async function clearWindow(name: string, resetsAt: number): Promise<void> {
  await db().rateWindow.deleteMany({ where: { key: `${name}@${resetsAt}` } });
}
