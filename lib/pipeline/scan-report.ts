/** An audit in the shape of a scan, so that its findings are stored, followed and shared like any other. */
import { createRedactor } from "../code/redact-source";
import type { SourceTree } from "../git/source-tree";
import { assembleReport } from "../report/assemble";
import type { Evidence, Report, ResourceResult } from "../report/types";
import { evidenceAt } from "../scan/publish/evidence";
import { RULES } from "./catalog";
import { redactCiFile } from "./redact";
import type { PipelineReport } from "./types";

export type AuditDetails = Pick<PipelineReport, "delivery" | "notChecked" | "systems" | "roots" | "versions">;

/** `earlier` are the open findings. One that could not be checked this time is `unchecked`, and so not resolved. */
export function asScanReport(
  audit: PipelineReport,
  scan: { stackName: string; startedAt: string; earlier: ResourceResult[] },
): Report & { pipeline: AuditDetails } {
  const { findings, delivery, notChecked, systems, roots, versions, commit, commits, diagnostics } = audit;
  const resources = findings.map(({ rule, subject, severity, message, risk, fix, ...source }): ResourceResult => {
    const violation = { rule, title: RULES[rule].title, severity, message, risk, fix };
    return { address: `${rule}: ${subject}`, type: "pipeline", status: "drift", changes: [], source, violation };
  });
  const found = new Set(resources.map(({ address }) => address));
  for (const { address, type, source, violation } of scan.earlier.filter((it) => !found.has(it.address))) {
    const doubt = notChecked.find(({ rule, file }) =>
      rule
        ? rule === violation?.rule && (!file || file === source?.file)
        : delivery === "not-checked" && file === source?.file,
    );
    if (doubt) resources.push({ address, type, status: "unchecked", reason: doubt.message, changes: [] });
  }
  const { stackName, startedAt } = scan;
  return {
    ...assembleReport({ stackName, resources, mode: "pipeline", startedAt, commit, commits, diagnostics }),
    pipeline: { delivery, notChecked, systems, roots, versions },
  };
}

export function auditEvidence(tree: SourceTree, { findings }: PipelineReport): Promise<Evidence> {
  const redactCode = createRedactor({});
  return evidenceAt(tree, findings, (file, text) =>
    (/\.(tf|tofu|hcl)(\.json)?$/.test(file) ? redactCode : redactCiFile)(file, text),
  );
}
