/** Delivery is best effort. A stack says so when a scheduled scan finds a change that no event announced. */
import { count } from "../../report/text";
import { chunks } from "../db/chunks";
import type { Finding, Scan, Tx } from "../db/client";
import { isMadeInCloud } from "../findings/describe";
import { identityOf } from "../findings/sightings";
import type { Answer } from "./answer";

const KIND = "unannounced";
const ADDRESSES_SHOWN = 3;

/** A time since which the account's events have been listened for: on a queue of its own, or on one that it shares. */
async function listeningSince(tx: Tx, cloudId: string): Promise<number> {
  const accounts = await tx.account.findMany({ where: { cloudId }, include: { lastEvent: true } });
  const times = accounts.flatMap(({ config, updatedAt }) => ((config as { events?: object }).events ? updatedAt : []));
  for (const last of accounts.flatMap(({ lastEvent }) => lastEvent ?? [])) {
    if ((await tx.eventQueue.count({ where: { address: last.address } })) === 0) continue;
    const first = await tx.seenEvent.findFirst({ where: { account: cloudId }, orderBy: { receivedAt: "asc" } });
    times.push(last.receivedAt, first?.receivedAt ?? last.receivedAt);
  }
  return Math.min(...times.map(Number));
}

async function missedBy(tx: Tx, { stackId, id, startedAt }: Scan, { news }: Answer): Promise<Finding[]> {
  const where = { stackId, scanId: id, openedAt: { gte: startedAt! }, lastCleanAt: { not: null } };
  const opened = (await tx.finding.findMany({ where })).filter(
    (one) => news.has(identityOf(one)) && isMadeInCloud(one),
  );
  const since = new Map<string, number>();
  for (const account of new Set(opened.map((one) => one.account)))
    since.set(account, await listeningSince(tx, account));
  return opened.filter(({ account, lastCleanAt }) => since.get(account)! <= lastCleanAt!.getTime());
}

/** Whether an event named the resource between its last clean read and the scan that found the change. */
async function announcedAmong(tx: Tx, stackId: string, findings: Finding[]): Promise<Set<Finding>> {
  if (findings.length === 0) return new Set();
  const from = ({ lastCleanAt }: Finding): number => (lastCleanAt?.getTime() ?? 0) - 1000;
  const at = { gte: new Date(findings.reduce((first, one) => Math.min(first, from(one)), Infinity)) };
  const events = await tx.stackEvent.findMany({ where: { stackId, at }, select: { at: true, addresses: true } });
  const names = (finding: Finding) => (event: (typeof events)[number]) =>
    event.at.getTime() >= from(finding) &&
    event.at <= finding.openedAt &&
    (event.addresses as string[]).includes(finding.address);
  return new Set(findings.filter((finding) => events.some(names(finding))));
}

async function mark(tx: Tx, findings: Finding[], unannounced: boolean): Promise<void> {
  for (const ids of chunks(findings.map(({ id }) => id)))
    await tx.finding.updateMany({ where: { id: { in: ids } }, data: { unannounced } });
}

/** Raises the warning, and takes it back for a change whose event was only late, or that is gone. */
export async function noteUnannounced(tx: Tx, scan: Scan, answer: Answer): Promise<void> {
  const { stackId } = scan;
  const earlier = await tx.finding.findMany({ where: { stackId, unannounced: true } });
  const found = scan.trigger === "schedule" && answer.news.size > 0 ? await missedBy(tx, scan, answer) : [];
  const announced = await announcedAmong(tx, stackId, [...earlier, ...found]);
  const ended = earlier.filter((finding) => announced.has(finding) || finding.resolvedAt);
  const missed = found.filter((finding) => !announced.has(finding));
  if (ended.length + missed.length === 0) return;
  await mark(tx, ended, false);
  await mark(tx, missed, true);

  const { count: shown } = await tx.stackWarning.deleteMany({ where: { stackId, kind: KIND } });
  const left = [...missed, ...earlier.filter((finding) => !ended.includes(finding))];
  const addresses = [...new Set(left.map(({ address }) => address))];
  // One that was dismissed comes back only for a new change.
  if (addresses.length === 0 || shown + missed.length === 0) return;
  const more = addresses.length - ADDRESSES_SHOWN;
  const list = addresses.slice(0, ADDRESSES_SHOWN).join(", ") + (more > 0 ? ` and ${more} more` : "");
  const message = `A scheduled scan found changes to ${count(addresses.length, "resource")} that no event announced: ${list}. Check that events are set up for each region that the stack uses.`;
  await tx.stackWarning.create({ data: { stackId, kind: KIND, message } });
}
