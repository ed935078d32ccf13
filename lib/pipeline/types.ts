/** The audit's report is a public contract: add fields, never rename them. */
import type { CommitInfo, ReportDiagnostic, SourceLocation } from "../report/types";
import type { Severity } from "../report/severity";
import type { RuleName } from "./catalog";

export type CiSystem = "github" | "gitlab";

export interface Place {
  file: string;
  line: number;
}

export interface PipelineFinding extends SourceLocation {
  rule: RuleName;
  severity: Severity;
  /** What the finding is about. With the rule, it identifies the finding while lines move. */
  subject: string;
  message: string;
  risk: string;
  fix: string;
}

export interface NotChecked extends Partial<Place> {
  rule?: RuleName;
  message: string;
}

export interface VersionRow extends Partial<Place> {
  source: "local" | "version-file" | "required" | "ci" | "state";
  /** The binary, job or root module. */
  name: string;
  /** Null when it could not be told. */
  version: string | null;
}

export interface LockChange {
  file: string;
  provider: string;
  /** Null when the provider was added or removed. */
  from: string | null;
  to: string | null;
  hashesAdded: string[];
  hashesRemoved: string[];
  /** A hash was replaced although the version is the same. */
  suspicious: boolean;
}

export interface PipelineReport {
  formatVersion: 1;
  /** `not-checked` when no apply was recognised. */
  delivery: "checked" | "not-checked";
  findings: PipelineFinding[];
  notChecked: NotChecked[];
  systems: CiSystem[];
  roots: string[];
  versions: VersionRow[];
  /** Only when a base was given. */
  lockChanges?: LockChange[];
  commit?: string;
  commits: Record<string, CommitInfo>;
  /** Files that could not be read. */
  diagnostics: ReportDiagnostic[];
}
