import pLimit from "p-limit";
import { withDeadline } from "../../../base/cancel";
import { type Cloud, type CloudEvent, cloudModule, openSession } from "../../../clouds";
import { learnCloudId } from "../../connections/account-sessions";
import { accountOf } from "../../connections/stored";
import { db } from "../../runtime";

const ASK_AGAIN_MS = 300_000;
const LONGEST_ASKING_MS = 30_000;

/** When each account without an id was last asked for it, by its row's id and version. */
const asked = new Map<string, number>();

/** An account that was just imported has no id yet, and its events would be taken for a stranger's. */
async function learnMissingIds(): Promise<void> {
  const rows = await db().account.findMany({ where: { cloudId: null } });
  const announced = rows.filter(({ cloud }) => cloudModule(cloud as Cloud).events);
  await pLimit(8).map(announced, async (row) => {
    const key = `${row.id} ${row.updatedAt.getTime()}`;
    if (Date.now() - (asked.get(key) ?? 0) < ASK_AGAIN_MS) return;
    asked.set(key, Date.now());
    const session = openSession(accountOf(row));
    await learnCloudId(row, session).finally(() => session.close());
  });
}

/** Drops the events of accounts that Suture does not have. `arrivals` is each account's latest time, by its row's id. */
export async function ownEvents(all: CloudEvent[]): Promise<{ events: CloudEvent[]; arrivals: Map<string, string> }> {
  const arrivals = new Map<string, string>();
  const cloudIds = [...new Set(all.flatMap((event) => (event.kind === "change" ? [event.account] : [])))];
  if (cloudIds.length === 0) return { events: all, arrivals };

  // When it takes too long, the batch fails and comes again. The slow accounts are then not asked.
  await withDeadline(LONGEST_ASKING_MS, () => new Error("An account did not say its id in time."), learnMissingIds);
  const rows = await db().account.findMany({
    where: { cloudId: { in: cloudIds } },
    select: { id: true, cloud: true, cloudId: true },
  });
  const events = all.filter((event) => {
    if (event.kind === "state") return true;
    const own = rows.filter(({ cloud, cloudId }) => cloud === event.cloud && cloudId === event.account);
    for (const { id } of own) if (event.time > (arrivals.get(id) ?? "")) arrivals.set(id, event.time);
    return own.length > 0;
  });
  return { events, arrivals };
}
