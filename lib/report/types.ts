/** The report is a public contract: add fields, never rename them. Every value in it is already masked. */

import type { Json, JsonObject } from "../base/json";

export const RESOURCE_STATUSES = [
  "drift",
  "missing",
  "orphaned",
  "unmanaged",
  "unchecked",
  "adopted",
  "in-sync",
] as const;
export type ResourceStatus = (typeof RESOURCE_STATUSES)[number];

export const CAUSES = ["cloud", "masked", "conflict", "unapplied", "undetermined"] as const;
export type Cause = (typeof CAUSES)[number];

/** Stands in for a secret value. */
export const MASK = "(sensitive)";

/** Stands in, in shown code, for a value that could be secret. */
export const HIDDEN = "(hidden)";

export interface CommitInfo {
  sha: string;
  author: string;
  email: string;
  /** ISO 8601. */
  date: string;
  subject: string;
}

export interface SourceLocation {
  /** Relative to the git root, with forward slashes. */
  file: string;
  /** From 1. */
  line: number;
  endLine?: number;
  /** The full sha of the commit that set this line; null when `blame` explains why there is none. */
  commit: string | null;
  /** `shallow` keeps a commit: the oldest that the clone has, which may not be the one that set the line. */
  blame?: "uncommitted" | "shallow" | "untracked";
  /** Set when the file is in a git submodule. `commit` above is then a commit of that repository. */
  submodule?: { path: string; commit?: string; url?: string };
}

export type StepKind =
  | "attribute"
  | "block"
  | "provider"
  | "module-call"
  | "module-input"
  | "module-output"
  | "each"
  | "local"
  | "variable-default"
  | "tfvars"
  | "file"
  | "terragrunt-input"
  | "stack-variable";

/** One hop from an attribute towards the literal that supplies it. A `stack-variable` step has no file. */
export interface TrailStep extends Partial<SourceLocation> {
  kind: StepKind;
  /** As the code spells it: `instance_type`, `local.size`, `var.size`. */
  label: string;
}

/** Only ever from an audit log. */
export interface CloudActor {
  name: string;
  arn?: string;
  event: string;
  eventId: string;
  time: string;
  /** What the call said that it was made with. `tool` names any other program. */
  via?: "console" | "cli" | "terraform" | "suture" | "tool";
  tool?: string;
}

/** An entry of `ignore` in a `.suture.yml`. */
export interface FileIgnoreRule {
  /** `*` in these two matches any run of characters. */
  address: string;
  field: string;
  reason: string;
  /** ISO 8601. */
  expiresAt?: string;
  coversCritical: boolean;
  file: string;
  line: number;
}

export interface FieldChange {
  /** Terraform's name; a path for nested values, such as `tags.Team`. */
  field: string;
  declared: Json;
  state: Json;
  live: Json;
  cause: Cause;
  /** Why the state stands in for the declared value, when it does. */
  declaredUnknown?: string;
  /** The code leaves the attribute unset, so `declared` is the provider's default or the state. */
  unset?: boolean;
  /** An apply would replace the resource to undo this. Only a full or deep scan can tell. */
  forcesReplacement?: boolean;
  /** The three values are `MASK` or null. */
  sensitive?: boolean;
  /** How severe the values were before they were masked, where that is more than the masked ones suggest. */
  rating?: { severity: Violation["severity"]; rule: string };
  /** For sets and policy documents: what the cloud has beyond the declared value, and what it lacks. */
  added?: Json[];
  removed?: Json[];
  /** A part, such as a rule or an attachment, that the cloud holds and no stack's code declares. */
  stray?: boolean;
  /** The attribute, or its block when unset. Absent without a repository. */
  source?: SourceLocation;
  /** The literal that supplies the value; the first of `origins` when there are several. */
  origin?: SourceLocation;
  origins?: SourceLocation[];
  /** From `source` to `origin`, both included. */
  trail?: TrailStep[];
  /** On the command line: the rule that keeps this change from failing the run. */
  ignoredBy?: FileIgnoreRule;
  actor?: CloudActor;
}

/** A finding of the pipeline audit. */
export interface Violation {
  rule: string;
  title: string;
  severity: "low" | "medium" | "high" | "critical";
  message: string;
  risk: string;
  fix: string;
}

/** What an `import` block needs. At least one of the two is set, and a provider that gave the identity accepts it. */
export interface ImportAs {
  id?: string;
  identity?: JsonObject;
}

/** What belongs to an unmanaged resource and is a Terraform resource of its own, such as a bucket's policy. */
export interface UnmanagedPart {
  type: string;
  name: string;
  importAs: ImportAs;
}

export interface ResourceResult {
  /** Absent for unmanaged resources. */
  address?: string;
  type: string;
  crn?: string;
  /** The module instance's address; absent in the root module. */
  module?: string;
  /** The cloud's own id for the account or project. */
  account?: string;
  region?: string;
  /** What a person would call it in the console; set for unmanaged resources. */
  name?: string;
  /** What makes an unmanaged resource public, as a sentence. */
  exposure?: string;
  /** How to import an unmanaged or adopted resource, in its `account` and `region`. Absent for a kind, whose CRN holds its id. */
  importAs?: ImportAs;
  /** Of an unmanaged resource that the tagging API found. Without `importAs`, `type` is not a Terraform type. */
  arn?: string;
  parts?: UnmanagedPart[];
  /** Of an unmanaged resource: the stack whose code imports it, and has not been applied. */
  adoptedBy?: string;
  status: ResourceStatus;
  /** Always set for `unchecked`. */
  reason?: string;
  /** An `unchecked` resource whose read failed, as opposed to a type with no reader. */
  failed?: boolean;
  changes: FieldChange[];
  /** Differences that `ignore_changes` covers. */
  ignored?: FieldChange[];
  /** The fields that were read and compared; empty for existence-only types. */
  compared?: string[];
  /** Arguments that its code sets and this scan did not compare. */
  notCompared?: string[];
  /** In a full scan: its provider did not run or was denied, so it had at most a quick scan. */
  fellBack?: boolean;
  /** Fields of a resource that was read, which could not themselves be read, each with its reason. */
  unread?: Record<string, string>;
  /** Parts that the scan had no permission or access to read, each with its reason. This is no failure. */
  notChecked?: Record<string, string>;
  /** Of one that is drifted, missing or orphaned: the other states that manage it. A server does not name them here. */
  alsoManagedBy?: string[];
  /** Fields for which the state stood in for the code's value; `*` when the resource's code could not be evaluated. */
  assumed?: string[];
  notes?: string[];
  /** The resource's block; set where something is wrong with it. */
  source?: SourceLocation;
  /** Only in the report of a pipeline audit, where it stands instead of `changes`. */
  violation?: Violation;
  /** As a change's, for a resource that is missing, orphaned or unmanaged. */
  ignoredBy?: FileIgnoreRule;
  /** Who deleted a `missing` resource. */
  actor?: CloudActor;
}

export interface ReportDiagnostic {
  severity: "error" | "warning";
  message: string;
  /** Because of this, resources that exist or are declared may be absent from the report. */
  incomplete?: boolean;
  /** Because of this, resources of a full scan had at most a quick one. */
  fellBack?: boolean;
  file?: string;
  line?: number;
}

/** How much of the code's meaning we know, and which inputs would raise that most. */
export interface Knowledge {
  known: number;
  total: number;
  wanted: { variable: string; values: number; reason: string }[];
}

export type StatusCounts = Record<ResourceStatus, number>;

/** A part of a stack. */
export interface Scope {
  /** Resources, instances or modules, by their address in the state, or in the code for those that the state lacks. */
  addresses: string[];
  /** In an inventory: the unmanaged resources of these types, in this region or in none. A `*` ends a prefix. */
  unmanaged?: { region: string; types: string[] };
}

export const NOT_SEARCHED_CAUSES = ["denied", "failed", "no-provider", "quick", "not-listable"] as const;

/** Types whose unmanaged resources may be absent from the report, for one reason. */
export interface NotSearched {
  cause: (typeof NOT_SEARCHED_CAUSES)[number];
  reason: string;
  /** Absent for every region. */
  regions?: string[];
  /** `*` stands for every type that the search does not name. */
  types: string[];
}

/** Where unmanaged resources were looked for. */
export interface Search {
  account: string;
  regions: string[];
  /** The types that were listed. `notSearched` names those of them that were listed only in part. */
  types: string[];
  /** The regions where the tagging API gave the other types' resources. It sees only those that have a tag. */
  taggedIn: string[];
  /** The cloud's own index, where it was read whole, and the types that it gave in every region. A `*` ends a prefix. */
  index?: { name: string; types: string[] };
  notSearched: NotSearched[];
}

export interface Report {
  formatVersion: 1;
  stackName: string;
  hasDrift: boolean;
  resources: ResourceResult[];
  summary: StatusCounts;
  mode: "sweep" | "full" | "deep" | "library" | "pipeline";
  /** Absent when the whole stack was compared. The report says nothing of a resource outside it. */
  scope?: Scope;
  /** A stack's scan also listed what no state manages. */
  listsUnmanaged?: boolean;
  /** One for each account whose unmanaged resources were looked for. */
  searches?: Search[];
  /** ISO 8601. */
  startedAt: string;
  /** The commit whose code was evaluated. */
  commit?: string;
  state?: { lineage: string; serial: number; terraformVersion: string };
  /** Every commit that a location names, by sha. */
  commits: Record<string, CommitInfo>;
  knowledge?: Knowledge;
  /** The repository's ignore rules for this stack, expired ones included. */
  ignoreRules?: FileIgnoreRule[];
  diagnostics: ReportDiagnostic[];
}

/** The source text that a report's locations point into. Redacted, with line numbers kept. */
export interface Evidence {
  /** By path, at the evaluated commit. */
  files: Record<string, string>;
  /** What a blamed commit did to the blamed file. */
  diffs: { commit: string; file: string; before: string; after: string }[];
}
