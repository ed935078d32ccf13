import { SEVERITIES } from "../../report/severity";
import { toolOf } from "../../report/actor";
import { count } from "../../report/text";
import type { CloudActor } from "../../report/types";
import type { OpenedFinding } from "../findings/recording";

export const NOTICE_EVENTS = ["findings", "scan-failed", "approval", "setback"] as const;

/** Plain text throughout; each channel escapes it for its own medium. */
export interface Notice {
  event: (typeof NOTICE_EVENTS)[number] | "test";
  title: string;
  lines: string[];
  /** From the installation's own URL. */
  path: string;
  /** For programs that receive the signed webhook. */
  data?: object;
}

interface StackName {
  id: string;
  name: string;
}

const LINES_SHOWN = 10;
const FINDINGS_SENT = 200;

function byWhom(actor: CloudActor | undefined): string {
  return actor ? `, by ${[actor.name, toolOf(actor), "at", actor.time].filter(Boolean).join(" ")}` : "";
}

export function findingsNotice(stack: StackName, opened: (OpenedFinding & { actor?: CloudActor })[]): Notice {
  const findings = opened
    .toSorted((a, b) => b.severity - a.severity)
    .map(({ id, address, field, summary, severity, regressed, actor }) => ({
      id,
      address,
      field,
      summary,
      regressed,
      actor,
      severity: SEVERITIES[severity],
    }));
  const lines = findings
    .slice(0, LINES_SHOWN)
    .map(
      (finding) =>
        `[${finding.severity}] ${`${finding.address} ${finding.field}`.trim()}: ${finding.summary}${finding.regressed ? " (regressed)" : ""}${byWhom(finding.actor)}`,
    );
  return {
    event: "findings",
    title: `${count(findings.length, "new finding")} in ${stack.name}`,
    lines: findings.length > LINES_SHOWN ? [...lines, `and ${findings.length - LINES_SHOWN} more`] : lines,
    path: `/findings?stack=${stack.id}`,
    data: { total: findings.length, findings: findings.slice(0, FINDINGS_SENT) },
  };
}

export function failedScanNotice(stack: StackName, error: string): Notice {
  return {
    event: "scan-failed",
    title: `The scan of ${stack.name} failed`,
    lines: [error],
    path: `/stacks/${stack.id}`,
  };
}
