/** Names who made each change, from the events that asked for the read. */
import { getOrAdd } from "../../base/maps";
import type { EventActor } from "../../clouds/events";
import type { CloudActor } from "../../report/types";
import { chunks } from "../db/chunks";
import { type Finding, type Scan, type StackEvent, toJson, type Tx } from "../db/client";
import { isMadeInCloud } from "../findings/describe";
import { resourceOf } from "../findings/detail";
import { identityOf } from "../findings/sightings";
import { scansBefore } from "../scans/stored-report";
import type { Answer } from "./answer";
import { creatorsIn } from "./creators";
import { type Candidate, culpritAmong } from "./fit";
import { isAddress } from "./targets";

/** A read can miss a change that was made this long before it. */
const SLOWEST_CLOUD_MS = 60_000;
/** Events give their time in whole seconds. */
const toSecond = (time: Date): number => Math.floor(time.getTime() / 1000) * 1000;

function byAddress(events: StackEvent[]): Map<string, Candidate[]> {
  const found = new Map<string, Candidate[]>();
  for (const { addresses, actor, ...event } of events) {
    for (const address of addresses as string[]) {
      getOrAdd(found, address, () => []).push({ ...event, actor: actor as unknown as EventActor });
    }
  }
  return found;
}

/** A report that was made elsewhere may have asked the audit log itself. */
function isNamedByReport(finding: Finding): boolean {
  const resource = resourceOf({ ...finding, actor: null });
  return Boolean((resource.changes[0] ?? resource).actor);
}

/** For the findings as this scan leaves them. Returns the actors that it named, by finding. */
export async function attribute(tx: Tx, scan: Scan, { news, pending }: Answer): Promise<Map<string, CloudActor>> {
  const { stackId } = scan;
  const named = new Map<string, CloudActor>();
  const rows = [...pending.values()].filter(({ target }) => isAddress(target));
  const addresses = new Set([...rows.map(({ target }) => target), ...[...news].map((one) => one.split("\0")[0]!)]);
  const findings: Finding[] = [];
  for (const some of chunks([...addresses]))
    findings.push(...(await tx.finding.findMany({ where: { stackId, address: { in: some }, resolvedAt: null } })));
  const name = async ({ id }: Finding, culprit: CloudActor): Promise<void> => {
    named.set(id, culprit);
    const data = { actor: toJson(culprit), actorDueAt: null };
    await tx.finding.update({ where: { id }, data, select: { id: true } });
  };

  const unmanaged = findings.filter(({ status }) => status === "unmanaged");
  const creatorOf = unmanaged.length > 0 ? await creatorsIn(tx, stackId) : undefined;
  for (const finding of unmanaged) {
    const creator = creatorOf!(finding);
    if (creator) await name(finding, creator);
  }

  const wanted = findings.filter(
    (finding) =>
      isMadeInCloud(finding) && (news.has(identityOf(finding)) || !(finding.actor as CloudActor | null)?.name),
  );
  if (wanted.length === 0) return named;

  const since = rows.reduce((first, row) => Math.min(first, row.since!.getTime()), Date.now());
  const where = { stackId, kind: "change", at: { gte: new Date(since) } };
  const events = byAddress(await tx.stackEvent.findMany({ where, orderBy: [{ at: "asc" }, { eventId: "asc" }] }));
  const readBefore = await scansBefore(tx, scan);
  for (const finding of wanted) {
    const { id, address, lastCleanAt, openedAt } = finding;
    const first = pending.get(address)?.since?.getTime() ?? Infinity;
    const own = (events.get(address) ?? []).filter(({ at }) => at.getTime() >= first);
    const isNews = news.has(identityOf(finding));
    // An event may come after a scheduled scan has found its change.
    const [clean, seen] = isNews ? [readBefore(address)?.startedAt, new Date()] : [lastCleanAt, openedAt];
    if (!isNews && !clean) continue;
    const from = clean ? toSecond(clean) : 0;
    const hasLater = own.some(({ at }) => at.getTime() >= from);
    const start = hasLater ? from : from - SLOWEST_CLOUD_MS;
    const within = own.filter(({ at }) => at.getTime() >= start && at <= seen);
    const culprit = culpritAmong(within, finding);
    if (culprit) {
      await name(finding, culprit);
    } else if ((finding.actor as CloudActor | null)?.via && !isNamedByReport(finding)) {
      // It names whoever made the change before this one.
      await tx.finding.update({ where: { id }, data: { actor: {} }, select: { id: true } });
    }
  }
  return named;
}
