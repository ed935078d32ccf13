/** Decides what of a scan may be stored while an apply may be under way, and what is to be read again. */
import { observationsOf } from "../../report/observations";
import { summarize } from "../../report/summary";
import type { Report, ResourceResult } from "../../report/types";
import { inScope } from "../../report/scope";
import { chunks } from "../db/chunks";
import type { Finding, Scan, Stack, Tx } from "../db/client";
import { isNewChange, seenIn } from "../findings/seen";
import { identityOf } from "../findings/sightings";
import { db } from "../runtime";
import { keyOf, prepareVersions, resultOf } from "../scans/resource-versions";
import type { ScanResult } from "../scans/runner";
import { settingsOf } from "../stacks/settings";
import { isInSurgery } from "./applies";
import { claimsApply, mayWait, type Outcome, type Pace } from "./pacing";
import { EVENT_TRIGGER, isReread } from "./rereads";
import { settleRereads } from "./settle";
import { isAddress } from "./targets";

const APPLYING = "An apply may be changing it. It is read again when that has ended.";

export interface Answer {
  /** Undefined for a reread that leaves every result as it was. */
  report?: Report;
  /** The findings that it opens or changes, by `identityOf`. */
  news: Set<string>;
  /** What events had asked for when it ended, by target. */
  pending: Map<string, Pace>;
  /** Moves the rereads on. Call it last in the transaction that stores the scan. */
  settle(tx: Tx): Promise<void>;
}

interface Reading {
  scan: Scan;
  stack: Stack;
  /** The rereads as they were when the scan began. */
  asked: Pace[];
}

async function unresolvedFindings(stackId: string): Promise<Pick<Finding, "address" | "field" | "detail">[]> {
  const select = { address: true, field: true, detail: true };
  return db().finding.findMany({ where: { stackId, state: { in: ["open", "ignored"] } }, select });
}

/** By address, the fields whose finding the report would open or change. */
function newsIn(report: Report, findings: Pick<Finding, "address" | "field" | "detail">[]): Map<string, string[]> {
  const known = new Map(findings.map((finding) => [identityOf(finding), finding.detail]));
  const marks = (detail: string) => seenIn({ detail, severity: 0 });
  const news = new Map<string, string[]>();
  for (const { resource, change } of report.resources.flatMap(observationsOf)) {
    const [address, field] = [keyOf(resource), change?.field ?? ""];
    const before = known.get(identityOf({ address, field }));
    if (before && !isNewChange(marks(JSON.stringify(resource)), marks(before))) continue;
    news.set(address, [...(news.get(address) ?? []), field]);
  }
  return news;
}

async function storedResults(stackId: string, keys: string[]): Promise<Map<string, { hash: string; result: string }>> {
  const found = new Map<string, { hash: string; result: string }>();
  for (const some of chunks(keys)) {
    const where = { stackId, toScan: null, key: { in: some } };
    const rows = await db().resourceVersion.findMany({ where, select: { key: true, hash: true, result: true } });
    for (const row of rows) found.set(row.key, row);
  }
  return found;
}

/** Of the `suspects`, those whose difference may be an apply's unfinished work. */
async function heldOf(
  suspects: string[],
  { scan }: Reading,
  pending: Map<string, Pace>,
  { whyStale }: ScanResult,
): Promise<Set<string>> {
  const now = Date.now();
  const wide = [...pending.values()].filter(({ target }) => !isAddress(target));
  const rowsOf = (key: string): Pace[] => (pending.has(key) ? [pending.get(key)!] : wide);
  const patient = suspects.filter((key) => rowsOf(key).every((row) => mayWait(row, now)));
  const claimed = patient.filter((key) => rowsOf(key).some((row) => claimsApply(row, now)));
  const isWatchful = scan.trigger === EVENT_TRIGGER || [...pending.values()].some(({ applyAt }) => applyAt);
  if (!isWatchful || claimed.length === patient.length) return new Set(claimed);
  const isBusy = (isReread(scan) && (await isInSurgery(scan.stackId))) || (await whyStale?.()) !== undefined;
  return new Set(isBusy ? patient : claimed);
}

function withResources(report: Report, resources: ResourceResult[]): Report {
  return { ...report, ...summarize(resources), resources };
}

function unchecked({ address, module, type, crn, account, region, name }: ResourceResult): ResourceResult {
  return { address, module, type, crn, account, region, name, status: "unchecked", reason: APPLYING, changes: [] };
}

export async function answerOf(scan: Scan, asked: Pace[], result: ScanResult): Promise<Answer> {
  const stack = await db().stack.findUniqueOrThrow({ where: { id: scan.stackId } });
  const reading = { scan, stack, asked };
  const { report } = result;
  const rows = await db().reread.findMany({ where: { stackId: stack.id, since: { not: null } } });
  const pending = new Map(rows.map((row) => [row.target, row]));
  const findings = await unresolvedFindings(stack.id);
  const news = newsIn(report, findings);
  const mayHold = isReread(scan) || (stack.kind === "terraform" && !scan.sealedInput);
  const failed = isReread(scan) ? report.resources.filter((resource) => resource.failed).map(keyOf) : [];
  const held = mayHold ? await heldOf([...news.keys(), ...failed], reading, pending, result) : new Set<string>();
  for (const key of held) news.delete(key);

  const verdict = isReread(scan)
    ? await judgeReread(reading, report, { held, news, findings })
    : judgeWhole(report, held, news);
  const fields = [...news].flatMap(([address, names]) => names.map((field) => identityOf({ address, field })));
  // What a scan of the whole stack held back needs a reread of its own.
  const added = isReread(scan) ? [] : [...held];
  const applyAt = rows.find((row) => !isAddress(row.target) && claimsApply(row, Date.now()))?.applyAt;
  return {
    report: verdict.report,
    news: new Set(verdict.report ? fields : []),
    pending,
    settle: (tx) => settleRereads(tx, stack.id, { asked, outcomeOf: verdict.outcomeOf, added, applyAt }),
  };
}

interface Verdict {
  report?: Report;
  outcomeOf(target: string): Outcome;
}

/** A report of the whole stack must not pass off an earlier result as its own, so what is held is `unchecked`. */
function judgeWhole(report: Report, held: Set<string>, news: Map<string, string[]>): Verdict {
  const resources = report.resources.map((resource) => (held.has(keyOf(resource)) ? unchecked(resource) : resource));
  return {
    report: held.size > 0 ? withResources(report, resources) : report,
    outcomeOf: (target) => (held.has(target) ? "held" : news.has(target) ? "changed" : "unchanged"),
  };
}

interface Seen {
  held: Set<string>;
  news: Map<string, string[]>;
  findings: Pick<Finding, "address" | "field">[];
}

async function judgeReread({ stack, asked }: Reading, report: Report, seen: Seen): Promise<Verdict> {
  const scope = report.scope!;
  const read = new Map(report.resources.map((resource) => [keyOf(resource), resource]));
  const earlier = seen.findings.filter(({ address }) => inScope(scope, address));
  const keys = [...new Set([...scope.addresses, ...read.keys(), ...earlier.map(({ address }) => address)])];
  const stored = await storedResults(stack.id, keys);
  const isDeep = stack.kind === "terraform" && settingsOf(stack).depth === "deep";
  const versions = prepareVersions(report.resources);
  const observed = new Set(
    report.resources
      .flatMap(observationsOf)
      .map(({ resource, change }) => identityOf({ address: keyOf(resource), field: change?.field ?? "" })),
  );
  const eased = new Set(earlier.filter((finding) => !observed.has(identityOf(finding))).map(({ address }) => address));

  const outcomeOfKey = (key: string): Outcome => {
    const [resource, before] = [read.get(key), stored.get(key)];
    const was = before && resultOf(before);
    if (seen.held.has(key)) return "held";
    if (resource?.failed) return was?.failed ? "unchanged" : "failed";
    // It has left the state. Only the whole stack shows whether it has moved.
    if (!resource) return !before ? "unchanged" : stack.kind === "terraform" ? "handed-on" : "changed";
    if (!isDeep) return versions.get(key)!.hash === before?.hash && !seen.news.has(key) ? "unchanged" : "changed";
    // A deep stack's verdicts come from a plan. This read only tells whether one is worth making.
    const isAsBefore = resource.status === was?.status && resource.status !== "unchecked" && !resource.fellBack;
    return isAsBefore && !seen.news.has(key) && !eased.has(key) ? "unchanged" : "handed-on";
  };
  const outcomes = new Map(keys.map((key) => [key, outcomeOfKey(key)]));
  const named = new Set(asked.map(({ target }) => target));
  const others = new Set([...outcomes].flatMap(([key, outcome]) => (named.has(key) ? [] : outcome)));
  const ofService = (["held", "failed", "handed-on"] as const).find((outcome) => others.has(outcome)) ?? "changed";
  const outcomeOf = (target: string): Outcome => outcomes.get(target) ?? ofService;

  const isKept = (key: string): boolean => ["changed", "unchanged"].includes(outcomes.get(key)!);
  if (![...outcomes.values()].includes("changed")) return { outcomeOf };
  if (keys.every(isKept)) return { report, outcomeOf };
  const resources = report.resources.filter((resource) => isKept(keyOf(resource)));
  return { report: { ...withResources(report, resources), scope: { addresses: keys.filter(isKept) } }, outcomeOf };
}
