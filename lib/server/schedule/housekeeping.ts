import { applyIgnoreRules } from "../findings/ignore-rules";
import type { Job } from "../jobs/job";
import { recordOpenFindings } from "../overview/trend";
import { db, transaction } from "../runtime";
import { pruneHistory } from "./retention";

const KEY = "housekeeping";
const EVERY_MS = 60_000;

export async function keepHouse(): Promise<void> {
  if (await db().ignoreRule.findFirst({ where: { expiresAt: { lte: new Date() }, findings: { some: {} } } })) {
    await transaction((tx) => applyIgnoreRules(tx, undefined));
  }
  await recordOpenFindings();
  await pruneHistory();
}

export const housekeepingJob: Job = {
  name: KEY,
  concurrency: () => 1,
  async due() {
    const last = await db().setting.findUnique({ where: { key: KEY } });
    return last && Date.now() - (last.value as { at: number }).at < EVERY_MS ? [] : [KEY];
  },
  async run() {
    const value = { at: Date.now() };
    await db().setting.upsert({ where: { key: KEY }, create: { key: KEY, value }, update: { value } });
    await keepHouse();
  },
};
