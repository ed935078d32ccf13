/** Turns a comparison into a report: masks every value, and blames only what drifted. */
import { locateRanges } from "../../code/blame";
import type { Range, Trail } from "../../code/hcl/types";
import type { Difference } from "../../drift/difference";
import { traceOf } from "../../drift/trace";
import { commitsAt } from "../../git/submodules";
import { assembleReport, withoutUndefined } from "../../report/assemble";
import type { FieldChange, ReportDiagnostic, ResourceResult, SourceLocation } from "../../report/types";
import { maskChange } from "../../secrets/mask";
import { recheckerOf } from "../recheck";
import type { ComparedResource, Comparison, ScanResult } from "../types";
import { gatherEvidence } from "./evidence";

export async function publish(comparison: Comparison): Promise<ScanResult> {
  const { name, mode, scope, startedAt, state, evaluation, memory } = comparison;
  const traces = new Map<Difference, Trail>();
  const ranges: Range[] = [];
  for (const resource of comparison.resources) {
    const source = sourceOf(resource);
    if (source) ranges.push(source);
    for (const difference of [...resource.differences, ...resource.ignored]) {
      const trace = traceOf(difference);
      if (!trace) continue;
      traces.set(difference, trace);
      ranges.push(trace.source, ...[...trace.origins, ...trace.trail].flatMap(({ range }) => range ?? []));
    }
  }
  const located = evaluation ? await locateRanges(evaluation.tree, ranges) : [];
  const locations = new Map(ranges.map((range, index) => [range, located[index]!]));

  const changeOf = ({ result }: ComparedResource, difference: Difference): FieldChange => {
    const trace = traces.get(difference);
    const { trace: _, ...change } = difference;
    return { ...maskChange({ ...result, changes: [] }, change), ...(trace && placesOf(trace, locations)) };
  };
  const resources = comparison.resources.map((resource): ResourceResult => ({
    ...resource.result,
    changes: resource.differences.map((difference) => changeOf(resource, difference)),
    ignored:
      resource.ignored.length > 0 ? resource.ignored.map((difference) => changeOf(resource, difference)) : undefined,
    source: locations.get(sourceOf(resource)!),
  }));

  const { commit } = evaluation?.tree ?? {};
  const report = assembleReport({
    stackName: name,
    resources,
    mode,
    scope,
    startedAt: startedAt.toISOString(),
    commit,
    state: state && { lineage: state.lineage, serial: state.serial, terraformVersion: state.terraformVersion },
    commits: evaluation && (await commitsAt(evaluation.tree, located)),
    // Evaluating every body, which this does, also completes the diagnostics.
    knowledge: evaluation?.knowledge(),
    diagnostics: [...comparison.diagnostics, ...diagnosticsOfCode(comparison)],
  });
  return {
    report,
    memory,
    recheck: recheckerOf(comparison.resources, evaluation),
    evidence: () => gatherEvidence(evaluation, traces, located),
  };
}

/** In a deep scan Terraform has read the code, so what our evaluation could not read fails nothing. */
function diagnosticsOfCode({ evaluation, mode }: Comparison): ReportDiagnostic[] {
  const all = evaluation?.diagnostics ?? [];
  return mode === "deep" ? all.map((diagnostic) => ({ ...diagnostic, severity: "warning" })) : all;
}

/** A module's block serves all its callers, so what is missing is shown at the call that asks for it. */
function sourceOf({ result: { status }, block, declared }: ComparedResource): Range | undefined {
  if (status === "missing") return declared?.call ?? block;
  return status === "drift" || status === "adopted" ? block : undefined;
}

export function placesOf(
  { source, origins, trail }: Trail,
  locations: Map<Range, SourceLocation>,
): Partial<FieldChange> {
  const literals = origins.flatMap(({ range }) => (range ? [locations.get(range)!] : []));
  return withoutUndefined({
    source: locations.get(source),
    origin: literals[0],
    origins: literals.length > 1 ? literals : undefined,
    trail: trail.map(({ kind, label, range }) => ({ kind, label, ...(range && locations.get(range)) })),
  });
}
