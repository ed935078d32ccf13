import { isUserError, UserError } from "../base/user-error";
import type { SourceTree } from "../git/source-tree";
import type { ReportDiagnostic } from "../report/types";
import type { RuleName } from "./catalog";
import { show } from "./symbolic";
import type { NotChecked, Place } from "./types";

export interface RawFinding extends Place {
  rule: RuleName;
  subject: string;
  message: string;
}

const MAX_WORK = 2_000_000;

/** Gathers what the readers and rules find. Every trigger and matrix entry repeats them, so each is kept once. */
export class AuditContext {
  readonly findings = new Map<string, RawFinding>();
  readonly notChecked = new Map<string, NotChecked>();
  readonly diagnostics = new Map<string, ReportDiagnostic>();
  private readonly subjects = new Set<string>();
  private work = 0;

  constructor(
    readonly tree: SourceTree,
    readonly defaultBranch: string,
  ) {}

  /** `identity` says which repeats are the same finding; by default, those on one line. */
  report(rule: RuleName, { file, line }: Place, subject: string, message: string, identity = `${file}:${line}`): void {
    const key = `${rule} ${identity}`;
    this.subjects.add(`${rule} ${file} ${subject}`);
    if (!this.findings.has(key))
      this.findings.set(key, { rule, file, line, subject: show(subject), message: show(message) });
  }

  hasReported(rule: RuleName, file: string, subject: string): boolean {
    return this.subjects.has(`${rule} ${file} ${subject}`);
  }

  skip(place: Place | undefined, message: string, rule?: RuleName): void {
    const key = `${rule} ${place?.file} ${rule ? (place?.line ?? message) : message}`;
    if (this.notChecked.has(key)) return;
    this.notChecked.set(key, { rule, file: place?.file, line: place?.line, message: show(message) });
  }

  /** A file that cannot be read spoils only itself. */
  async attempt<T>(file: string, read: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      if (!isUserError(error)) throw error;
      this.fail(file, error.message);
      return undefined;
    }
  }

  fail(file: string, problem: string): void {
    const [, named = file, line = "1", message = problem] = /^(.+?):(\d+): (.*)$/s.exec(problem) ?? [];
    const place = { file: named, line: Number(line) };
    this.diagnostics.set(problem, { severity: "error", incomplete: true, message, ...place });
    this.skip(place, `This file could not be read: ${message}`);
  }

  spend(units = 1): void {
    this.work += units;
    if (this.work <= MAX_WORK) return;
    const problem = "The pipelines expand to more than the limit of 2,000,000 steps. Use smaller matrices and loops.";
    throw new UserError(problem, "limit");
  }
}
