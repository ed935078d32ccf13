/** Keeps the index that events are matched against. Each scan that reads a state brings it up to date. */
import type { Report } from "../../report/types";
import { sha256 } from "../../secrets/encryption";
import type { State } from "../../terraform/state";
import { chunks } from "../db/chunks";
import type { Prisma } from "../db/client";
import type { Job } from "../jobs/job";
import { db, transaction } from "../runtime";
import { stateIfReadable } from "../stacks/state-source";
import { type Name, namesIn } from "./names";
import { lockStack } from "./rereads";

const RETRY_MS = 15 * 60_000;

const lineOf = ({ key, address, account, region, role }: Name): string => [key, address, account, region, role].join();

async function accountsOf(stackId: string, report?: Report): Promise<Map<string, string | undefined>> {
  if (report && !report.scope) return new Map(report.resources.map(({ address = "", account }) => [address, account]));
  const where = { stackId, toScan: null };
  const rows = await db().resourceVersion.findMany({ where, select: { key: true, account: true } });
  return new Map(rows.map(({ key, account }) => [key, account]));
}

/** `report` is that of the scan which read `state`. */
export async function indexState(stackId: string, state: State, report?: Report): Promise<void> {
  const version = `${state.lineage} ${state.serial}`;
  const known = await db().indexedState.findUnique({ where: { stackId } });
  if (report?.scope && known?.version === version) return;
  const wanted = new Map(namesIn(state, await accountsOf(stackId, report)).map((name) => [lineOf(name), name]));
  const data = { version, digest: sha256([...wanted.keys()].join("\n")), retryAt: null };
  if (known?.version === version && known.digest === data.digest && !known.retryAt) return;

  await transaction(async (tx) => {
    if (!(await lockStack(tx, stackId))) return;
    // A scan that ended meanwhile has indexed a state that is no older.
    if (!report && (await tx.indexedState.count({ where: { stackId, retryAt: null } })) > 0) return;
    await tx.indexedState.upsert({ where: { stackId }, create: { stackId, ...data }, update: data });
    if (known?.digest === data.digest) return;
    const stored = (await tx.resourceName.findMany({ where: { stackId } })) as Name[];
    const stale = new Set(stored.filter((name) => !wanted.has(lineOf(name))).map(({ address }) => address));
    const kept = new Set(stored.filter(({ address }) => !stale.has(address)).map(lineOf));
    for (const some of chunks([...stale]))
      await tx.resourceName.deleteMany({ where: { stackId, address: { in: some } } });
    const added = [...wanted].flatMap(([line, name]) => (kept.has(line) ? [] : { ...name, stackId }));
    for (const some of chunks(added, 2000)) await tx.resourceName.createMany({ data: some });
  });
}

/** The other stacks that have, or have a part of, one of these resources. */
export async function stacksSharing(stackId: string, addresses: string[]): Promise<string[]> {
  const found = new Set<string>();
  for (const some of chunks(addresses, 100)) {
    const own = await db().resourceName.findMany({ where: { stackId, address: { in: some } }, select: { key: true } });
    const where = { key: { in: own.map(({ key }) => key) }, stackId: { not: stackId } };
    for (const row of await db().resourceName.groupBy({ by: ["stackId"], where })) found.add(row.stackId);
  }
  return [...found];
}

const unindexed = (): Prisma.StackWhereInput => ({
  backendId: { not: null },
  reportScanId: { not: null },
  OR: [{ indexed: null }, { indexed: { retryAt: { lte: new Date() } } }],
});

/** Indexes the stacks whose last scan was made by an earlier release, or from a posted plan. */
export const indexJob: Job = {
  name: "index",
  concurrency: () => 2,
  async due() {
    return (await db().stack.findMany({ where: unindexed(), select: { id: true } })).map(({ id }) => id);
  },
  async run(id) {
    const stack = await db().stack.findFirst({ where: { id, ...unindexed() }, include: { backend: true } });
    if (!stack) return;
    const state = await stateIfReadable(stack);
    if (state) return indexState(id, state);
    const retryAt = new Date(Date.now() + RETRY_MS);
    const create = { stackId: id, version: "", digest: "", retryAt };
    await db().indexedState.upsert({ where: { stackId: id }, create, update: { retryAt } });
  },
};
