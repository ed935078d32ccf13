import { groupBy } from "../base/maps";
import { gapsOf } from "./in-part";
import { type Excerpt, excerptFor, locationsOf } from "./inspection";
import { type Observation, observationsOf, primaryLocation, summarize } from "./observations";
import { type Severity, severityOf } from "./severity";
import type { CommitInfo, ResourceResult, SourceLocation } from "./types";

export const FINDING_STATES = ["open", "ignored", "resolved"] as const;
export type FindingState = (typeof FINDING_STATES)[number];

/** Where one of a resource's findings stands. */
export interface FindingMark {
  /** Empty when the finding is about the whole resource. */
  field: string;
  state: FindingState;
  severity: Severity;
}

export interface DigestResource extends ResourceResult {
  /** A finding that is not listed is open. */
  findings?: FindingMark[];
  /** Set when it was last seen in an earlier scan than its stack's. Its line numbers belong to that scan's code. */
  earlier?: { scannedAt: string | null; commit?: string; files: Excerpt[] };
}

export interface DigestStack {
  name: string;
  /** `inventory` or `pipeline` for what is not Terraform's. */
  kind?: string;
  scannedAt: string | null;
  commit?: string;
  /** Why these results may be out of date or incomplete. */
  warning?: string;
  /** What a pipeline audit could not follow. */
  notChecked?: string[];
  /** An address is listed once for each scan that last saw some of its findings. */
  resources: DigestResource[];
  commits: Record<string, CommitInfo>;
  /** Only the lines that the resources point at. */
  files: Excerpt[];
}

/** A self-contained report over any number of stacks: what a link shares and an export holds. Stored: only add to it. */
export interface Digest {
  formatVersion: 1;
  title: string;
  createdAt: string;
  /** The names of the accounts that appear, by the cloud's id. */
  accounts?: Record<string, string>;
  stacks: DigestStack[];
}

export interface DigestEntry extends Observation {
  stack: DigestStack;
  address: string;
  severity: Severity;
  state: FindingState;
  /** The lines that `location` points into. */
  files: Excerpt[];
  summary: string;
  location?: SourceLocation;
}

export function addressOf(resource: ResourceResult): string {
  return resource.address ?? resource.crn ?? "";
}

export function marksOf(resource: DigestResource): FindingMark[] {
  return observationsOf(resource).map(({ change }) => {
    const field = change?.field ?? "";
    const mark = resource.findings?.find((candidate) => candidate.field === field);
    const state = (change ?? resource).ignoredBy ? "ignored" : "open";
    return mark ?? { field, state, severity: severityOf(resource, change).severity };
  });
}

export function entriesOf(digest: Digest): DigestEntry[] {
  return digest.stacks.flatMap((stack) =>
    stack.resources.flatMap((resource) => {
      const marks = marksOf(resource);
      return observationsOf(resource).map((observation, index) => ({
        ...observation,
        stack,
        address: addressOf(resource),
        severity: marks[index]!.severity,
        state: marks[index]!.state,
        files: resource.earlier?.files ?? stack.files,
        summary: summarize(observation),
        location: primaryLocation(observation),
      }));
    }),
  );
}

/** Joins the parts of one stack that come from different scans. The latest scan is the stack's own. */
export function joinStacks(parts: DigestStack[]): DigestStack[] {
  return [...groupBy(parts, ({ name }) => name).values()].map((same) => {
    const latest = same.reduce((a, b) => ((b.scannedAt ?? "") > (a.scannedAt ?? "") ? b : a));
    const earlier = same
      .filter((part) => part !== latest)
      .flatMap(({ resources, scannedAt, commit, files }) =>
        resources.map((resource) => ({
          ...resource,
          earlier: { scannedAt, commit, files: excerptsOf([resource], files) },
        })),
      );
    const commits = Object.fromEntries(same.flatMap((part) => Object.entries(part.commits)));
    return { ...latest, commits, resources: [...latest.resources, ...earlier] };
  });
}

/** Those of the excerpts that these resources point into. */
export function excerptsOf(resources: ResourceResult[], files: Excerpt[]): Excerpt[] {
  return [...new Set(resources.flatMap(locationsOf).flatMap((location) => excerptFor(files, location) ?? []))];
}

/** The resources that were read but not compared whole, each with what was left out. */
export function comparedInPartOf(digest: Digest): { stack: DigestStack; resource: ResourceResult; gaps: string }[] {
  return digest.stacks.flatMap((stack) =>
    stack.resources
      .filter((resource) => resource.status !== "unchecked" && gapsOf(resource).length > 0)
      .map((resource) => ({ stack, resource, gaps: gapsOf(resource).join(" ") })),
  );
}

export function uncheckedOf(digest: Digest): { stack: DigestStack; resource: ResourceResult }[] {
  return digest.stacks.flatMap((stack) =>
    stack.resources.filter(({ status }) => status === "unchecked").map((resource) => ({ stack, resource })),
  );
}
