import { withSignal } from "../../base/cancel";
import { pause } from "../../base/retry";
import { type Access, type CloudSession, openSession, type RateLimiter } from "../../clouds";
import { placeIn } from "../../clouds/other/account";
import type { RegisteredAccount } from "../../stack/connect";
import type { Account } from "../db/client";
import { countInWindow } from "../jobs/rate-window";
import { db, runtime } from "../runtime";
import { waitOn } from "../scans/slots";
import { withHost } from "./cluster-hosts";
import { accountOf } from "./stored";

const BATCHES_PER_SECOND = 4;

/** Takes calls from a per-second budget in the database, a few at a time, so that a limit holds across workers. */
export function sharedLimiter(): RateLimiter {
  const budgets = new Map<string, { left: number; until: number; turn: Promise<unknown> }>();
  return (key, perSecond, signal) => {
    const budget = budgets.get(key) ?? { left: 0, until: 0, turn: Promise.resolve() };
    budgets.set(key, budget);
    const take = async (): Promise<void> => {
      while (budget.left < 1 || Date.now() >= budget.until) {
        const batch = Math.ceil(perSecond / BATCHES_PER_SECOND);
        const { used, resetsAt } = await countInWindow(`calls:${key}`, 1000, batch);
        Object.assign(budget, { left: Math.min(batch, Math.max(1, perSecond) - (used - batch)), until: resetsAt });
        if (budget.left < 1) await pause(Math.max(1, resetsAt - Date.now()), signal);
      }
      budget.left -= 1;
    };
    const turn = budget.turn.then(take, take);
    budget.turn = turn;
    return turn;
  };
}

/** An account that was imported, or added before it could be reached, gets its id at its first use. */
export async function learnCloudId({ id, updatedAt }: Account, session: CloudSession): Promise<void> {
  try {
    const { account: cloudId } = await session.identity();
    await db().account.updateMany({ where: { id, updatedAt }, data: { cloudId, updatedAt } });
  } catch {
    // The scan asks the same session, and reports why it failed.
  }
}

const open = new Map<string, { session: CloudSession; users: number }>();
const limiter = sharedLimiter();

/** It follows no one job's signal. Its calls end when its last user closes it. */
function share(row: Account, access: Access): { session: CloudSession; users: number } {
  const session = openSession(withHost(accountOf(row)), {
    access,
    limiter: runtime().config.databaseUrl ? limiter : undefined,
  });
  if (!row.cloudId) void learnCloudId(row, session);
  return { session, users: 0 };
}

/** The registered accounts. Work that overlaps in this process shares each one's session, and so its listings. */
export async function openAccounts(access: Access = "read"): Promise<{ accounts: RegisteredAccount[]; close(): void }> {
  const used = new Set<string>();
  const accountIds = new Set<string>();
  const sessionOf = (row: Account): CloudSession => {
    const key = `${row.id} ${row.updatedAt.getTime()} ${access}`;
    waitOn(...accountIds.add(row.id));
    const shared = open.get(key) ?? withSignal(undefined, () => share(row, access));
    open.set(key, shared);
    if (!used.has(key)) shared.users += 1;
    used.add(key);
    return shared.session;
  };
  const rows = await db().account.findMany({ orderBy: { createdAt: "asc" } });
  return {
    accounts: rows.map((row) => {
      const { config } = accountOf({ config: row.config, sealed: null });
      const regions = "regions" in config ? config.regions : [];
      return {
        id: row.id,
        name: row.name,
        cloud: config.cloud,
        cloudId: row.cloudId,
        regions,
        other:
          config.cloud === "other"
            ? { source: config.source, place: placeIn(config.read.settings), revision: row.updatedAt.toISOString() }
            : undefined,
        session: () => sessionOf(row),
      };
    }),
    close() {
      for (const key of used) {
        const shared = open.get(key)!;
        if (--shared.users > 0) continue;
        shared.session.close();
        open.delete(key);
      }
      used.clear();
    },
  };
}
