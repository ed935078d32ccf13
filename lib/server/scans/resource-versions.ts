import { isInSyncInPart } from "../../report/in-part";
import { type Report, RESOURCE_STATUSES, type ResourceResult, type StatusCounts } from "../../report/types";
import { sha256 } from "../../secrets/encryption";
import { chunks } from "../db/chunks";
import type { Prisma, ResourceVersion, Scan, Tally, Tx } from "../db/client";
import { searchText } from "../db/search";
import { db, runtime } from "../runtime";

type Version = Omit<ResourceVersion, "stackId" | "fromScan" | "toScan">;
export type ScanRef = Pick<Scan, "stackId" | "number">;
const TEXT_COLUMNS = ["key", "account", "module", "type", "region", "status", "search", "hash", "result"] as const;

export function keyOf(resource: ResourceResult): string {
  return resource.address ?? resource.crn ?? resource.type;
}

/**
 * Access goes by account, so a resource keeps the one it had when a scan does not learn it: after a failed read, in a
 * quick scan of a cluster, or in a plan or report that was made elsewhere.
 */
export async function withKnownAccounts(stackId: string, report: Report): Promise<Report> {
  const known = new Map<string, string>();
  for (const keys of chunks(report.resources.filter(({ account }) => !account).map(keyOf))) {
    const where = { stackId, key: { in: keys }, toScan: null, account: { not: "" } };
    for (const { key, account } of await db().resourceVersion.findMany({ where, select: { key: true, account: true } }))
      known.set(key, account);
  }
  const placed = (resource: ResourceResult): ResourceResult =>
    known.has(keyOf(resource)) ? { ...resource, account: known.get(keyOf(resource)) } : resource;
  return { ...report, resources: report.resources.map(placed) };
}

/** Done before the transaction, which on SQLite holds every other writer up. */
export function prepareVersions(resources: ResourceResult[]): Map<string, Version> {
  return new Map(
    resources.map((resource) => {
      const key = keyOf(resource);
      const result = JSON.stringify(resource);
      const version: Version = {
        key,
        account: resource.account ?? "",
        module: resource.module ?? "",
        type: resource.type,
        region: resource.region ?? "",
        status: resource.status,
        inPart: isInSyncInPart(resource),
        rank: RESOURCE_STATUSES.indexOf(resource.status),
        search: searchText(
          key,
          resource.name,
          resource.crn?.split(":").slice(5).join(":"),
          ...resource.changes.map((change) => change.field),
        ),
        hash: sha256(result).slice(0, 32),
        result,
      };
      return [key, version];
    }),
  );
}

/** Replaces the results of the resources that the scan speaks for, and keeps the rest. */
export async function storeVersions(
  tx: Tx,
  scan: ScanRef,
  versions: Map<string, Version>,
  speaksFor: (key: string) => boolean,
): Promise<void> {
  const { stackId } = scan;
  const current = { stackId, toScan: null };
  const rows = await tx.resourceVersion.findMany({ where: current, select: { key: true, hash: true } });
  const stored = new Map(rows.map((row) => [row.key, row.hash]));
  const ended = rows
    .filter(({ key, hash }) => speaksFor(key) && versions.get(key)?.hash !== hash)
    .map(({ key }) => key);
  const added = [...versions.values()].filter((version) => stored.get(version.key) !== version.hash);

  for (const keys of chunks(ended)) {
    await tx.resourceVersion.updateMany({ where: { ...current, key: { in: keys } }, data: { toScan: scan.number } });
  }
  for (const batch of chunks(added, 5000)) await insertVersions(tx, scan, batch);
  if (ended.length + added.length === 0) return;

  const all = rows.every(({ key }) => speaksFor(key))
    ? [...versions.values()]
    : await tx.resourceVersion.findMany({
        where: current,
        select: { account: true, status: true, inPart: true, search: true },
      });
  const search = [...new Set(all.flatMap((version) => version.search.split(/[\s.]/)))].join(" ");
  await tx.vocabulary.upsert({
    where: { stackId },
    create: { stackId, search },
    update: { search },
    select: { stackId: true },
  });
  await storeTallies(tx, stackId, all);
}

/** One statement over a JSON array is many times faster than `createMany`. */
async function insertVersions(tx: Tx, scan: ScanRef, versions: Version[]): Promise<void> {
  const texts = TEXT_COLUMNS.map((column) => `value->>'${column}'`).join(", ");
  const select = runtime().config.databaseUrl
    ? `$1::text, $2::int, (value->>'rank')::int, (value->>'inPart')::boolean, ${texts} FROM json_array_elements($3::json)`
    : `?, ?, value->>'rank', value->>'inPart', ${texts} FROM json_each(?)`;
  await tx.$executeRawUnsafe(
    `INSERT INTO "ResourceVersion" ("stackId", "fromScan", "rank", "inPart", "${TEXT_COLUMNS.join('", "')}") SELECT ${select}`,
    scan.stackId,
    scan.number,
    JSON.stringify(versions),
  );
}

export function asOf(scan: ScanRef): Prisma.ResourceVersionWhereInput {
  return {
    stackId: scan.stackId,
    fromScan: { lte: scan.number },
    OR: [{ toScan: null }, { toScan: { gt: scan.number } }],
  };
}

export function resultOf(version: { result: string }): ResourceResult {
  return JSON.parse(version.result) as ResourceResult;
}

export function noCounts(): StatusCounts {
  return { drift: 0, missing: 0, orphaned: 0, unmanaged: 0, unchecked: 0, adopted: 0, "in-sync": 0 };
}

export function addCounts(total: StatusCounts, more: StatusCounts): StatusCounts {
  for (const status of RESOURCE_STATUSES) total[status] += more[status];
  return total;
}

export function countsOf(tally: Tally): StatusCounts {
  const { stackId: _stackId, account: _account, inPart: _inPart, inSync, ...rest } = tally;
  return { ...rest, "in-sync": inSync };
}

/** After a failed scan, what was in sync before is simply not known. */
export function trusted(counts: StatusCounts, health: string): StatusCounts {
  return health === "failed" ? { ...counts, unchecked: counts.unchecked + counts["in-sync"], "in-sync": 0 } : counts;
}

async function storeTallies(
  tx: Tx,
  stackId: string,
  versions: Pick<Version, "account" | "status" | "inPart">[],
): Promise<void> {
  const byAccount = new Map<string, StatusCounts & { inPart: number }>();
  for (const { account, status, inPart } of versions) {
    const counts = byAccount.get(account) ?? { ...noCounts(), inPart: 0 };
    counts.inPart += Number(inPart);
    counts[status as keyof StatusCounts] += 1;
    byAccount.set(account, counts);
  }
  await tx.tally.deleteMany({ where: { stackId } });
  await tx.tally.createMany({
    data: [...byAccount].map(([account, { "in-sync": inSync, ...rest }]) => ({ stackId, account, inSync, ...rest })),
  });
}

/** An inventory that lists nothing is still in its account, so a role that is limited to that account still sees it. */
export async function tallySearchedAccounts(tx: Tx, stackId: string, { searches = [] }: Report): Promise<void> {
  const { "in-sync": inSync, ...counts } = noCounts();
  for (const { account } of searches) {
    const key = { stackId, account };
    await tx.tally.upsert({ where: { stackId_account: key }, create: { ...key, ...counts, inSync }, update: {} });
  }
}
