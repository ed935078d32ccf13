import { UserError } from "../../base/user-error";
import { SEVERITIES } from "../../report/severity";
import { RESOURCE_STATUSES } from "../../report/types";
import { nothing, query } from "../access/operation";
import { allowedStacks } from "../access/scope";
import { identify } from "../people/identify";
import { db } from "../runtime";
import { addCounts, countsOf, noCounts, trusted } from "../scans/resource-versions";
import { answering, json } from "./responses";

export function handleHealth(): Promise<Response> {
  return answering(async () => {
    await db().$queryRaw`SELECT 1`.catch((cause: unknown) => {
      throw new UserError("The database does not answer.", "unavailable", { cause });
    });
    return json({ status: "ok" });
  });
}

type Sample = [labels: Record<string, string>, value: number];

/** All from the database, so every web process gives the same answer. */
const metrics = query("read", nothing, async (actor) => {
  const allowed = await allowedStacks(actor, "read");
  const stacks = await db().stack.findMany({
    where: { id: allowed },
    select: { id: true, name: true, health: true, lastScanAt: true, tallies: true },
  });
  const findings = await db().finding.groupBy({
    by: ["stackId", "severity"],
    where: { stackId: allowed, state: "open" },
    _count: true,
  });
  const open = new Map(findings.map((group) => [`${group.stackId} ${group.severity}`, group._count]));
  const scans = (status: string): Promise<number> => db().scan.count({ where: { stackId: allowed, status } });
  const deliveries = (status: string): Promise<number> => db().delivery.count({ where: { status } });
  const { Gauge, Registry } = await import("prom-client");
  // One for each request, since each caller sees only their own stacks.
  const registry = new Registry();
  const gauge = (name: string, help: string, samples: Sample[]): void => {
    const metric = new Gauge({ name, help, labelNames: ["stack", "severity", "status"], registers: [registry] });
    for (const [labels, value] of samples) metric.set(labels, value);
  };
  gauge(
    "suture_findings_open",
    "Open findings.",
    stacks.flatMap(({ id, name }) =>
      SEVERITIES.map((severity, index): Sample => [{ stack: name, severity }, open.get(`${id} ${index}`) ?? 0]),
    ),
  );
  gauge(
    "suture_resources",
    "Resources by their status in the last report.",
    stacks.flatMap(({ name, health, tallies }) => {
      const counts = trusted(tallies.map(countsOf).reduce(addCounts, noCounts()), health);
      return RESOURCE_STATUSES.map((status): Sample => [{ stack: name, status }, counts[status]]);
    }),
  );
  gauge(
    "suture_last_scan_failed",
    "1 when the stack's last scan failed.",
    stacks.map(({ name, health }) => [{ stack: name }, health === "failed" ? 1 : 0]),
  );
  gauge(
    "suture_last_scan_timestamp_seconds",
    "When the stack's last scan ended.",
    stacks.map(({ name, lastScanAt }) => [{ stack: name }, (lastScanAt?.getTime() ?? 0) / 1000]),
  );
  gauge("suture_scans", "Unfinished scans.", [
    [{ status: "queued" }, await scans("queued")],
    [{ status: "running" }, await scans("running")],
  ]);
  gauge("suture_deliveries", "Notifications not delivered.", [
    [{ status: "pending" }, await deliveries("pending")],
    [{ status: "failed" }, await deliveries("failed")],
  ]);
  return registry.metrics();
});

export function handleMetrics(request: Request): Promise<Response> {
  return answering(
    async () =>
      new Response(await metrics(await identify(request.headers), {}), {
        headers: { "content-type": "text/plain; version=0.0.4", "cache-control": "no-store" },
      }),
  );
}
