/** Stores the verdicts on findings that a scan no longer reports. */
import { chunks } from "../db/chunks";
import type { Finding, Surgery, Tx } from "../db/client";
import { keyOf } from "../scans/resource-versions";
import { type Heading, headingOf } from "../scans/view";
import { resourceOf } from "./detail";
import { ruleFinder, type RuleFinder } from "./ignore-rules";
import { type FindingChanges, type Recording, REOPENED } from "./recording";
import { isResolution, verdictOn } from "./resolution";

export async function settleUnreported(
  tx: Tx,
  unreported: Finding[],
  { scan: { stackId }, report, recheck }: Recording,
  changes: FindingChanges,
): Promise<void> {
  // What the first release resolved is judged again, until a scan confirms it or opens it.
  const findings = unreported.filter(({ resolution }) => resolution === null);
  if (findings.length === 0) return;
  const resources = new Map(report.resources.map((resource) => [keyOf(resource), resource]));
  const sightings = await headingsOf(tx, findings);
  const surgeries = await tx.surgery.findMany({
    where: { stackId, status: "succeeded" },
    select: { kind: true, title: true, findingIds: true, finishedAt: true },
    orderBy: { finishedAt: "desc" },
  });
  let ruleFor: RuleFinder | undefined;

  for (const finding of findings) {
    const { id, address, state } = finding;
    const resource = resourceOf(finding);
    const [change] = resource.changes;
    const verdict = verdictOn(
      { resource, change },
      {
        resource: resources.get(address),
        report,
        sighting: sightings.get(finding.scanId),
        recheck: change && recheck?.change(address, change),
        mayBeDeclared: resource.address !== undefined && !resources.has(address) && recheck?.mayBeDeclared(address),
        surgeries: surgeries.filter((surgery) => mayHaveRepaired(surgery, finding)),
      },
    );
    if (!verdict) continue;
    const { outcome, text } = verdict;

    if (state === "resolved") {
      if (isResolution(outcome)) changes.update(id, { resolution: outcome });
      if (outcome !== "absorbed") continue;
      const { rule } = (ruleFor ??= await ruleFinder(tx, stackId))(finding);
      changes.update(id, {
        state: rule ? "ignored" : "open",
        ignoreRuleId: rule?.id,
        resolvedAt: null,
        secondsOpen: null,
      });
      changes.note(id, "reopened", REOPENED);
      if (!rule) changes.tell(finding);
    } else if (isResolution(outcome)) {
      const secondsOpen = Math.round((changes.now.getTime() - finding.openedAt.getTime()) / 1000);
      const resolved = { state: "resolved", resolution: outcome, resolvedAt: changes.now, secondsOpen };
      changes.update(id, { ...resolved, ignoreRuleId: null, ignoredByCode: false });
      changes.note(id, "resolved", text);
    } else if (outcome === "ignored") {
      if (finding.ignoredByCode) continue;
      changes.update(id, { state: "ignored", ignoredByCode: true, ignoreRuleId: null });
      changes.note(id, "ignored", text);
    } else {
      const kind = outcome === "waiting" ? outcome : "kept";
      const said = { findingId: id, kind, text, at: { gte: finding.lastSeenAt } };
      if ((await tx.findingEvent.count({ where: said })) === 0) changes.note(id, kind, text);
    }
  }
}

/** A revert that a later scan saw through did not repair it. A change to the code waits for its merge. */
function mayHaveRepaired(surgery: Pick<Surgery, "kind" | "findingIds" | "finishedAt">, finding: Finding): boolean {
  const since = surgery.kind === "revert" ? finding.lastSeenAt : finding.openedAt;
  return (
    surgery.findingIds.split(" ").includes(finding.id) && surgery.finishedAt !== null && surgery.finishedAt >= since
  );
}

async function headingsOf(tx: Tx, findings: Finding[]): Promise<Map<string, Heading | undefined>> {
  const headings = new Map<string, Heading | undefined>();
  for (const ids of chunks([...new Set(findings.map(({ scanId }) => scanId))])) {
    const scans = await tx.scan.findMany({ where: { id: { in: ids } }, select: { id: true, heading: true } });
    for (const scan of scans) headings.set(scan.id, headingOf(scan));
  }
  return headings;
}
