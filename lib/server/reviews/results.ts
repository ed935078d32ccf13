/** Stores what a review found, and reads it back with each item's finding. */
import type { CloudActor } from "../../report/types";
import { type ReviewItem, type StackReview, WHOLE_RESOURCE } from "../../review/types";
import { sha256 } from "../../secrets/encryption";
import type { StackIds } from "../access/scope";
import type { Finding, Review, Tx } from "../db/client";
import { overlaps } from "../findings/sightings";
import { transaction } from "../runtime";
import { addScan } from "../scans/enqueue";
import { hashOfDrift, queueReviews } from "./queue";

export interface Result {
  stackId: string;
  /** `hashOfDrift`, from before the cloud was read. */
  drift: string;
  baseCommit: string;
  found: StackReview;
}

export type LinkedItem = ReviewItem & { findingId?: string };

export interface LinkedResult extends StackReview {
  stackId: string;
  baseCommit: string;
  undoes: LinkedItem[];
  keeps: LinkedItem[];
}

/** A review and a scan of another depth may name a value, and the block that holds it. */
export function isAbout(item: ReviewItem, { address, field }: Pick<Finding, "address" | "field">): boolean {
  return item.address === address && (item.field === WHOLE_RESOURCE ? field === "" : overlaps(item.field, field));
}

export function parseResult({ result }: { result: string }): StackReview & { baseCommit: string } {
  return JSON.parse(result) as StackReview & { baseCommit: string };
}

export async function resultsOf(tx: Tx, reviewId: string, stackId?: StackIds): Promise<LinkedResult[]> {
  const open = { where: { state: { not: "resolved" } }, select: { id: true, address: true, field: true, actor: true } };
  const rows = await tx.reviewedStack.findMany({
    where: { reviewId, stackId },
    include: { stack: { select: { name: true, findings: open } } },
    orderBy: { stack: { name: "asc" } },
  });
  return rows.map(({ stackId, result, stack: { name, findings } }) => {
    const link = (item: ReviewItem): LinkedItem => {
      const about = findings.filter((finding) => isAbout(item, finding));
      const finding = about.find(({ field }) => field === item.field) ?? about[0];
      const actor = finding?.actor as Partial<CloudActor> | null | undefined;
      return { ...item, findingId: finding?.id, ...(actor?.name && !item.actor && { actor: actor as CloudActor }) };
    };
    const found = parseResult({ result });
    return { ...found, stackId, stackName: name, undoes: found.undoes.map(link), keeps: found.keeps.map(link) };
  });
}

/** False, with nothing stored, when the request has moved on. */
export function storeResults({ id, head, base, round }: Review, results: Result[]): Promise<boolean> {
  return transaction(async (tx) => {
    const reviewed = { reviewedHead: head, reviewedAt: new Date() };
    const { count } = await tx.review.updateMany({ where: { id, head, base, state: "open" }, data: reviewed });
    if (count === 0) return false;
    await tx.review.updateMany({ where: { id, round }, data: { status: "unposted" } });

    const stackIds = results.map(({ stackId }) => stackId);
    await tx.reviewedStack.deleteMany({ where: { reviewId: id, stackId: { notIn: stackIds } } });
    for (const { stackId, drift, baseCommit, found } of results) {
      if (!(await tx.stack.count({ where: { id: stackId } }))) continue;
      // The next scan that succeeds shows that the stack can be read again.
      const isUnread = found.notChecked.some(({ failed, address }) => failed && !address);
      const data = { result: JSON.stringify({ ...found, baseCommit }), drift: isUnread ? "" : drift };
      const key = { reviewId: id, stackId };
      await tx.reviewedStack.upsert({ where: { reviewId_stackId: key }, create: { ...key, ...data }, update: data });
      if (drift !== (await hashOfDrift(tx, stackId))) await queueReviews(tx, { id });
    }
    await scanForNewDrift(tx, id);
    return true;
  });
}

/** A scan gives drift its finding. It is asked for once, since some of what a review reports never gets one. */
async function scanForNewDrift(tx: Tx, reviewId: string): Promise<void> {
  const results = await resultsOf(tx, reviewId);
  // In the order in which `enqueueScans` locks them.
  for (const { stackId, undoes, keeps } of results.toSorted((a, b) => (a.stackId < b.stackId ? -1 : 1))) {
    const unlinked = [...undoes, ...keeps].flatMap(({ findingId, address, field }) =>
      findingId ? [] : [[address, field]],
    );
    const scannedFor = unlinked.length > 0 ? sha256(JSON.stringify(unlinked.sort())) : "";
    const where = { reviewId, stackId, scannedFor: { not: scannedFor } };
    const { count } = await tx.reviewedStack.updateMany({ where, data: { scannedFor } });
    if (count > 0 && scannedFor) await addScan(tx, stackId, { trigger: "review" });
  }
}
