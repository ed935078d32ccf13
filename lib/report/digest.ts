import type { Excerpt } from "./inspection";
import { type Observation, observationsOf, primaryLocation, summarize } from "./observations";
import { type Severity, severityOf } from "./severity";
import type { CommitInfo, ResourceResult, SourceLocation } from "./types";

export interface DigestStack {
  name: string;
  scannedAt: string | null;
  commit?: string;
  /** Why these results may be out of date or incomplete. */
  warning?: string;
  resources: ResourceResult[];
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
  summary: string;
  location?: SourceLocation;
}

export function entriesOf(digest: Digest): DigestEntry[] {
  return digest.stacks.flatMap((stack) =>
    stack.resources.flatMap(observationsOf).map((observation) => ({
      ...observation,
      stack,
      address: observation.resource.address ?? observation.resource.crn ?? "",
      severity: severityOf(observation.resource, observation.change).severity,
      summary: summarize(observation),
      location: primaryLocation(observation),
    })),
  );
}

export function uncheckedOf(digest: Digest): { stack: DigestStack; resource: ResourceResult }[] {
  return digest.stacks.flatMap((stack) =>
    stack.resources.filter(({ status }) => status === "unchecked").map((resource) => ({ stack, resource })),
  );
}
