import { summarize } from "./summary";
import type { Report } from "./types";

type Parts = Omit<Report, "formatVersion" | "hasDrift" | "summary" | "commits" | "diagnostics"> &
  Partial<Pick<Report, "commits" | "diagnostics">>;

/** Every report is made here, so that its counts always match its resources. Its values must already be masked. */
export function assembleReport(parts: Parts): Report {
  const { stackName, mode, scope, startedAt, commit, state, commits = {}, knowledge, diagnostics = [] } = parts;
  const resources = parts.resources.map(withoutUndefined);
  const { hasDrift, summary } = summarize(resources);
  return withoutUndefined({
    formatVersion: 1,
    stackName,
    hasDrift,
    resources,
    summary,
    mode,
    scope,
    listsUnmanaged: parts.listsUnmanaged,
    searches: parts.searches,
    startedAt,
    commit,
    state,
    commits,
    knowledge,
    ignoreRules: parts.ignoreRules,
    diagnostics,
  });
}

/** So that a report equals the copy that comes back from JSON. */
export function withoutUndefined<T extends object>(object: T): T {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as T;
}
