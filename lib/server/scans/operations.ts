import { z } from "zod";
import { UserError } from "../../base/user-error";
import { action, byId, id, nothing, type Page, paging, query } from "../access/operation";
import { allowedStacks, permissionsOn, requireStack } from "../access/scope";
import { NOT_REREADS } from "../events/rereads";
import { identityOf } from "../findings/sightings";
import { db } from "../runtime";
import { compareReports } from "./compare";
import { enqueueScans } from "./enqueue";
import { stackAsOf, storedReport } from "./stored-report";
import { depthReached, FOR_VIEW, headingOf, readView, requireScan, type ScanView, viewOf } from "./view";

const MAX_DIFFERENCES = 1000;

export const queueScan = action("scan:run", z.object({ stackId: id }), async (actor, { stackId }) => {
  const stack = await requireStack(actor, "scan:run", stackId);
  if (stack.kind === "pushed")
    throw new UserError(`${stack.name} is scanned elsewhere and its reports are sent here. Run the scan there.`);
  const [scan] = await enqueueScans([stackId], { trigger: "manual", requestedBy: actor.name });
  return readView(scan!.id);
});

export const queueAllScans = action("scan:run", nothing, async (actor) => {
  const where = { id: await allowedStacks(actor, "scan:run"), kind: { not: "pushed" } };
  const stacks = await db().stack.findMany({ where, select: { id: true } });
  await enqueueScans(
    stacks.map((stack) => stack.id),
    { trigger: "manual", requestedBy: actor.name },
  );
  return { queued: stacks.length };
});

export const cancelScan = action("scan:run", byId, async (actor, { id }) => {
  await requireScan(actor, "scan:run", id);
  await db().scan.updateMany({
    where: { id, status: { in: ["queued", "running"] } },
    data: {
      status: "cancelled",
      progress: null,
      sealedInput: null,
      finishedAt: new Date(),
      error: `Cancelled by ${actor.name}.`,
    },
  });
  return readView(id);
});

export const scans = query(
  "read",
  z.object({ stackId: id.optional(), ...paging }),
  async (actor, { stackId, offset, limit }): Promise<Page<ScanView>> => {
    const where = {
      stackId: stackId ? (await requireStack(actor, "read", stackId)).id : await allowedStacks(actor, "read"),
      ...NOT_REREADS,
    };
    const orderBy = stackId ? { number: "desc" as const } : { queuedAt: "desc" as const };
    const rows = await db().scan.findMany({ where, ...FOR_VIEW, orderBy, skip: offset, take: limit });
    return { items: rows.map(viewOf), total: await db().scan.count({ where }) };
  },
);

export const scan = query("read", byId, async (actor, { id }) => {
  const { scan, stack } = await requireScan(actor, "read", id);
  return {
    ...(await readView(id)),
    reached: depthReached(stack, headingOf(scan)),
    diagnostics: headingOf(scan)?.diagnostics ?? [],
    permissions: permissionsOn(actor, stack),
  };
});

export const scanReport = query("read", byId, async (actor, { id }) =>
  storedReport((await requireScan(actor, "read", id)).scan),
);

export const compareScans = query("read", z.object({ from: id, to: id }), async (actor, ids) => {
  const [one, other] = [await requireScan(actor, "read", ids.from), await requireScan(actor, "read", ids.to)];
  if (one.stack.id !== other.stack.id) {
    throw new UserError(
      `These scans are of different stacks, ${one.stack.name} and ${other.stack.name}. Choose two scans of one stack.`,
    );
  }
  // Read backwards, drift that appeared would look resolved.
  const [from, to] = one.scan.number <= other.scan.number ? [one.scan, other.scan] : [other.scan, one.scan];
  const [before, after] = [await stackAsOf(from), await stackAsOf(to)];
  const resolved = await db().occurrence.groupBy({
    by: ["address", "field"],
    where: { stackId: to.stackId, ending: { not: "replaced" }, endedAt: { lte: to.finishedAt ?? undefined } },
  });
  const differences = compareReports(before, after, new Set(resolved.map(identityOf)));
  return {
    from: await readView(from.id),
    to: await readView(to.id),
    differences: differences.slice(0, MAX_DIFFERENCES),
    total: differences.length,
  };
});

/** Polled by every page. `finishedAt` moves whenever a scan ends, which tells the page to load its data again. */
export const scanActivity = query("read", nothing, async (actor) => {
  const allowed = await allowedStacks(actor, "read");
  const where = { stackId: allowed, status: { in: ["queued", "running"] }, ...NOT_REREADS };
  const [active, total, latest] = await Promise.all([
    db().scan.findMany({ where, ...FOR_VIEW, orderBy: [{ status: "desc" }, { queuedAt: "asc" }], take: 20 }),
    db().scan.count({ where }),
    db().stack.aggregate({ where: { id: allowed }, _max: { lastScanAt: true, lastRereadAt: true } }),
  ]);
  const { lastScanAt, lastRereadAt } = latest._max;
  const finishedAt = lastRereadAt && lastRereadAt > (lastScanAt ?? new Date(0)) ? lastRereadAt : lastScanAt;
  return { active: active.map(viewOf), total, finishedAt, hasEvents: (await db().eventQueue.count()) > 0 };
});
