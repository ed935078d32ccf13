import type { AuditContext } from "./audit-context";
import { callsOf, type Run } from "./model";
import type { Root } from "./roots";
import { versionOf } from "./rules/versions";
import { show } from "./symbolic";
import type { VersionRow } from "./types";
import type { Unit } from "./units";

/** Every version that the repository names. */
export function versionRows(audit: AuditContext, roots: Root[], units: Unit[], runs: Run[]): VersionRow[] {
  const rows: VersionRow[] = [
    ...[...roots, ...units].flatMap(({ versionFiles }) =>
      versionFiles.map(({ file, line, tool, version }): VersionRow => ({
        source: "version-file",
        name: tool,
        version,
        file,
        line,
      })),
    ),
    ...roots.map(({ dir, modules: [{ requiredVersions }] }): VersionRow => {
      const { file, line } = requiredVersions[0]?.range ?? {};
      return {
        source: "required",
        name: dir,
        version: requiredVersions.map(({ constraint }) => constraint).join(", ") || null,
        file,
        line,
      };
    }),
    ...units.flatMap(({ dir, requiredVersions }) =>
      requiredVersions.slice(0, 1).map(({ constraint, place: { file, line } }): VersionRow => {
        return { source: "required", name: dir, version: constraint, file, line };
      }),
    ),
  ];
  const seen = new Set<string>();
  for (const job of runs.flatMap(({ jobs }) => jobs)) {
    for (const call of callsOf(job, "plan", "apply", "destroy")) {
      const key = JSON.stringify([job.name, job.place, call.dir, call.runtime]);
      if (seen.has(key)) continue;
      seen.add(key);
      const { version = null, place = job.place } = versionOf(audit, call) ?? {};
      rows.push({ source: "ci", name: show(job.name), version, file: place.file, line: place.line });
    }
  }
  return [...new Map(rows.map((row) => [JSON.stringify(row), row])).values()];
}
