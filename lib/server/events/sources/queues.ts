/** Which queues there are to poll. A queue is any cloud's source of events. */
import { accountConfigSchema, cloudModule } from "../../../clouds";
import type { Account } from "../../db/client";
import { db } from "../../runtime";

export interface Queue {
  address: string;
  /** The accounts that name it. Its owner is first, as the likeliest to be allowed to read it. */
  readers: Account[];
}

export function addressOf(row: Pick<Account, "config">): string | undefined {
  const config = accountConfigSchema.parse(row.config);
  return cloudModule(config.cloud).events?.addressOf(config);
}

export async function namedQueues(): Promise<Queue[]> {
  const queues = new Map<string, Account[]>();
  for (const row of await db().account.findMany({ orderBy: { createdAt: "asc" } })) {
    const address = addressOf(row);
    if (!address) continue;
    const others = queues.get(address) ?? [];
    queues.set(address, address.includes(`/${row.cloudId}/`) ? [row, ...others] : [...others, row]);
  }
  return [...queues].map(([address, readers]) => ({ address, readers }));
}
