/** Moves a stack's findings on by one scan. What the scan reports is handled here, and the rest in `unreported.ts`. */
import { randomUUID } from "node:crypto";
import { hasAuditLog } from "../../clouds";
import { canonical } from "../../drift/rules";
import { type Observation, observationsOf } from "../../report/observations";
import { CRITICAL } from "../../report/severity";
import { chunks } from "../db/chunks";
import { type Finding, type Prisma, type Scan, toJson, type Tx } from "../db/client";
import { keyOf } from "../scans/resource-versions";
import { damp, hasCalmed, type Notified } from "./damping";
import { describe, type Described, isMadeInCloud, rate } from "./describe";
import { resourceOf } from "./detail";
import { pinEarlierIgnores, ruleFinder, type RuleFinder } from "./ignore-rules";
import { FindingChanges, type OpenedFinding, type Recording, REOPENED } from "./recording";
import { isNewChange, seenIn, sharesAChange } from "./seen";
import { readSeverityRules } from "./severity-rules";
import { identityOf, lastCleanScans, overlaps } from "./sightings";
import { settleUnreported } from "./unreported";

interface Sighting extends Observation {
  described: Described;
  /** The finding that it continues. */
  finding?: Finding;
}

/** Returns the findings that channels should hear of. */
export async function recordFindings(tx: Tx, recording: Recording): Promise<OpenedFinding[]> {
  const { scan, report, speaksFor } = recording;
  const { stackId } = scan;
  const severityRules = await readSeverityRules(tx);
  const known = (await tx.finding.findMany({ where: { stackId } })).filter(({ address }) => speaksFor(address));
  const byIdentity = new Map(known.map((finding) => [identityOf(finding), finding]));
  const sightings = new Map<string, Sighting>();
  for (const observation of report.resources.flatMap(observationsOf)) {
    const described = describe(observation, report, severityRules);
    const identity = identityOf(described);
    sightings.set(identity, { ...observation, described, finding: byIdentity.get(identity) });
  }
  const unreported = new Set(known.filter((finding) => !sightings.has(identityOf(finding))));

  const changes = new FindingChanges();
  const moving = [...sightings.values()].filter((sighting) => !isUnchanged(sighting));
  if (moving.length > 0) {
    await pinEarlierIgnores(tx, stackId, () =>
      known.map((finding) => ({ ...finding, severity: rate(resourceOf(finding), severityRules) })),
    );
    await followRenames(tx, moving, unreported, recording);
    const ruleFor = await ruleFinder(tx, stackId);
    const appearing = moving.filter(({ finding }) => !finding || finding.state === "resolved");
    const subjects = appearing.map(({ described }) => described);
    const lastClean = await lastCleanScans(tx, scan, subjects);
    for (const sighting of moving)
      recordSighting(sighting, changes, { scan, ruleFor, clean: lastClean.get(identityOf(sighting.described)) });
  }
  await settleUnreported(tx, [...unreported], recording, changes);

  const unchanged = [...sightings.values()].flatMap((sighting) => (isUnchanged(sighting) ? sighting.finding!.id : []));
  for (const ids of chunks(unchanged))
    await tx.finding.updateMany({ where: { id: { in: ids } }, data: { scanId: scan.id, lastSeenAt: changes.now } });
  return changes.write(tx);
}

function isUnchanged({ finding, described }: Sighting): boolean {
  return (
    finding?.detail === described.detail &&
    finding.severity === described.severity &&
    finding.state !== "resolved" &&
    !finding.ignoredByCode &&
    !(finding.state === "open" && (finding.notified as Notified | null)?.isHeld)
  );
}

/**
 * A finding goes on under a new name when its resource has moved to another address, or when a scan of another depth
 * names a block where the last one named a value in it.
 */
async function followRenames(tx: Tx, sightings: Sighting[], unreported: Set<Finding>, { report }: Recording) {
  const listed = new Set(report.resources.map(keyOf));
  const byPlace = new Map<string, Finding[]>();
  for (const finding of unreported) {
    if (finding.state === "resolved" || finding.status !== "drift") continue;
    const place = listed.has(finding.address) ? finding.address : resourceOf(finding).crn;
    if (place) byPlace.set(place, [...(byPlace.get(place) ?? []), finding]);
  }
  for (const sighting of sightings.filter(({ finding, change }) => !finding && change)) {
    const { address, field } = sighting.described;
    const earlier = [address, sighting.resource.crn ?? ""]
      .flatMap((place) => byPlace.get(place) ?? [])
      .find((finding) => unreported.has(finding) && overlaps(finding.field, field));
    if (!earlier) continue;
    sighting.finding = earlier;
    unreported.delete(earlier);
    await tx.ignoreRule.updateMany({
      where: { stackId: earlier.stackId, address: earlier.address, field: earlier.field, isPattern: false },
      data: { address, field },
    });
  }
}

/** The first release resolved a finding once the state had copied the change. The same change is still in both. */
function wasAbsorbed({ finding, change, described }: Sighting): boolean {
  if (finding?.state !== "resolved" || finding.resolution !== null || !change) return false;
  const isInState = change.cause !== "cloud" || canonical(change.state) === canonical(change.live);
  return isInState && sharesAChange(seenIn(finding), seenIn(described));
}

/** Whether an open finding has changed in a way that is worth a notice. */
function hasWorsened(finding: Finding, described: Described): boolean {
  const isGrave = described.severity > finding.severity || described.severity === CRITICAL;
  return isGrave && isNewChange(seenIn(described), seenIn(finding));
}

function recordSighting(
  sighting: Sighting,
  changes: FindingChanges,
  { scan, ruleFor, clean }: { scan: Scan; ruleFor: RuleFinder; clean?: Scan },
): void {
  const { finding, described } = sighting;
  const { now } = changes;
  const id = finding?.id ?? randomUUID();
  const { rule, lapsed } = ruleFor({ ...described, stackId: scan.stackId });
  const { actor } = sighting.change ?? sighting.resource;
  const data = {
    ...described,
    scanId: scan.id,
    lastSeenAt: now,
    state: rule ? "ignored" : "open",
    ignoreRuleId: rule?.id ?? null,
    ignoredByCode: false,
    actor: actor && toJson(actor),
  };
  const appearance = {
    actor: data.actor ?? {},
    actorDueAt: !actor && hasAuditLog(described.type) && isMadeInCloud(described) ? now : null,
    openedAt: now,
    lastCleanScanId: clean?.id ?? null,
    lastCleanAt: clean?.startedAt ?? null,
  };
  const isBack = finding?.state === "resolved" && !wasAbsorbed(sighting);

  const told = finding && !hasCalmed(finding.resolvedAt, now) ? (finding.notified as Notified | null) : null;
  const isNews = !rule && (finding?.state !== "open" || told?.isHeld || hasWorsened(finding, described));
  const notified = isNews ? damp(told, seenIn(described), now) : undefined;
  if (notified && !notified.isHeld)
    changes.tell({ ...described, id, regressed: isBack || Boolean(finding?.regressed) });
  const row = { ...data, notified: notified && toJson(notified) };

  if (!finding) {
    changes.create({ ...row, ...appearance, id, stackId: scan.stackId, firstSeenAt: now });
    return changes.note(id, "opened", described.summary);
  }
  const unresolved: Prisma.FindingUncheckedUpdateInput = { resolvedAt: null, secondsOpen: null, resolution: null };
  changes.update(id, { ...row, ...unresolved, ...(isBack && { ...appearance, regressed: true }) });
  if (isBack) return changes.note(id, "regressed", described.summary);
  if (finding.state === "resolved") return changes.note(id, "reopened", REOPENED);
  if (finding.address !== described.address) changes.note(id, "moved", `It was at ${finding.address}.`);
  if (finding.summary !== described.summary) changes.note(id, "changed", described.summary);
  if (finding.state !== data.state) changes.note(id, rule ? "ignored" : "unignored", rule?.reason ?? lapsed);
}
