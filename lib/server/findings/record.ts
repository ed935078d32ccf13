import { randomUUID } from "node:crypto";
import { hasAuditLog } from "../../clouds";
import { type Observation, observationsOf, primaryLocation, summarize } from "../../report/observations";
import { SEVERITIES, severityOf } from "../../report/severity";
import type { Report, ResourceResult } from "../../report/types";
import { chunks } from "../db/chunks";
import { type Finding, type Prisma, type Scan, toJson, type Tx } from "../db/client";
import { searchText } from "../db/search";
import { keyOf } from "../scans/resource-versions";
import { resourceOf } from "./detail";
import { ruleFinder } from "./ignore-rules";
import { identityOf, lastCleanScans, wasLookedFor } from "./sightings";

export type OpenedFinding = Pick<Finding, "id" | "address" | "field" | "summary" | "severity" | "regressed">;
type Described = Pick<
  Finding,
  | "address"
  | "field"
  | "type"
  | "account"
  | "region"
  | "status"
  | "cause"
  | "severity"
  | "author"
  | "search"
  | "summary"
  | "detail"
>;

function describe(observation: Observation, report: Report): Described {
  const { resource, change } = observation;
  const summary = summarize(observation);
  return {
    address: keyOf(resource),
    field: change?.field ?? "",
    type: resource.type,
    account: resource.account ?? "",
    region: resource.region ?? "",
    status: resource.status,
    cause: change?.cause ?? null,
    severity: SEVERITIES.indexOf(severityOf(resource, change).severity),
    author: report.commits[primaryLocation(observation)?.commit ?? ""]?.author ?? null,
    search: searchText(keyOf(resource), resource.name, change?.field, summary),
    summary,
    detail: JSON.stringify(resource),
  };
}

function mayHaveActor({ type, status, cause }: Described): boolean {
  return hasAuditLog(type) && (status === "missing" || (status === "drift" && cause !== "unapplied"));
}

/** Moves every finding of the stack on by one scan. Returns those that are new or regressed, and not ignored. */
export async function recordFindings(tx: Tx, scan: Scan, report: Report): Promise<OpenedFinding[]> {
  const { stackId } = scan;
  const now = new Date();
  const seen = { scanId: scan.id, lastSeenAt: now };
  const known = new Map(
    (await tx.finding.findMany({ where: { stackId } })).map((finding) => [identityOf(finding), finding]),
  );
  const observed = new Map(
    report.resources.flatMap(observationsOf).map((observation) => {
      const described = describe(observation, report);
      const { actor } = observation.change ?? observation.resource;
      return [identityOf(described), { described, actor: actor && toJson(actor) }];
    }),
  );
  const opening = [...observed].filter(([identity]) => (known.get(identity)?.state ?? "resolved") === "resolved");
  const lastClean = await lastCleanScans(
    tx,
    scan,
    opening.map(([, { described }]) => described),
  );
  const ruleFor = opening.length > 0 ? await ruleFinder(tx, stackId) : undefined;

  const created: Prisma.FindingCreateManyInput[] = [];
  const events: Prisma.FindingEventCreateManyInput[] = [];
  const unchanged: string[] = [];
  const opened: OpenedFinding[] = [];

  for (const [identity, { described, actor }] of observed) {
    const finding = known.get(identity);
    if (finding && finding.state !== "resolved") {
      if (finding.detail === described.detail) unchanged.push(finding.id);
      else await tx.finding.update({ where: { id: finding.id }, data: { ...described, ...seen, actor } });
      if (finding.summary !== described.summary)
        events.push({ findingId: finding.id, kind: "changed", text: described.summary });
      continue;
    }
    const id = finding?.id ?? randomUUID();
    const rule = ruleFor?.({ ...described, stackId });
    const clean = lastClean.get(identity);
    const data = {
      ...described,
      ...seen,
      actor: actor ?? {},
      actorDueAt: !actor && mayHaveActor(described) ? now : null,
      state: rule ? "ignored" : "open",
      ignoreRuleId: rule?.id ?? null,
      openedAt: now,
      regressed: finding !== undefined,
      lastCleanScanId: clean?.id ?? null,
      lastCleanAt: clean?.startedAt ?? null,
    };
    if (finding) await tx.finding.update({ where: { id }, data: { ...data, resolvedAt: null, secondsOpen: null } });
    else created.push({ ...data, id, stackId, firstSeenAt: now });
    events.push({ findingId: id, kind: finding ? "regressed" : "opened", text: described.summary });
    if (!rule) opened.push({ ...data, id });
  }

  const resources = new Map<string, ResourceResult>(report.resources.map((resource) => [keyOf(resource), resource]));
  for (const [identity, finding] of known) {
    if (finding.state === "resolved" || observed.has(identity)) continue;
    const earlier = resourceOf(finding);
    if (!wasLookedFor({ resource: earlier, change: earlier.changes[0] }, resources.get(finding.address), report))
      continue;
    const secondsOpen = Math.round((now.getTime() - finding.openedAt.getTime()) / 1000);
    await tx.finding.update({
      where: { id: finding.id },
      data: { state: "resolved", resolvedAt: now, secondsOpen, ignoreRuleId: null },
    });
    events.push({ findingId: finding.id, kind: "resolved", text: `Scan ${scan.number} no longer finds it.` });
  }

  for (const data of chunks(created, 200)) await tx.finding.createMany({ data });
  for (const ids of chunks(unchanged)) await tx.finding.updateMany({ where: { id: { in: ids } }, data: seen });
  for (const data of chunks(events)) await tx.findingEvent.createMany({ data });
  return opened;
}
