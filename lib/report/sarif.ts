import type { FindingState } from "./digest";
import type { Severity } from "./severity";

export interface SarifResult {
  rule: string;
  /** What the rule is about, in a phrase. */
  description: string;
  severity: Severity;
  /** Open, when unset. */
  state?: FindingState;
  message: string;
  file?: string;
  line?: number;
  /** The same across runs for the same finding. */
  identity: string;
}

const LEVELS: Record<Severity, string> = { critical: "error", high: "error", medium: "warning", low: "note" };

/** Code scanners leave a suppressed result out of their alerts. */
const SUPPRESSIONS: Record<FindingState, object[]> = {
  open: [],
  ignored: [{ kind: "external", status: "accepted", justification: "Ignored in Suture." }],
  resolved: [{ kind: "external", status: "accepted", justification: "Resolved: a later scan found it fixed." }],
};

/** SARIF reads `[text](target)` in a plain message as a link. */
const plainText = (text: string): { text: string } => ({ text: text.replace(/[\\[\]]/g, "\\$&") });

/** A SARIF 2.1.0 log. `notChecked` become notifications, so that what was skipped does not read as passed. */
export function sarifLog(results: SarifResult[], notChecked: string[] = []): object {
  const rules = new Map(
    results.map(({ rule, description }) => [rule, { id: rule, shortDescription: { text: description } }]),
  );
  const notifications = notChecked.map((text) => ({ level: "warning", message: plainText(text) }));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "Suture", rules: [...rules.values()] } },
        invocations: [{ executionSuccessful: true, toolExecutionNotifications: notifications }],
        results: results.map(({ rule, severity, state = "open", message, file, line, identity }) => ({
          ruleId: rule,
          level: LEVELS[severity],
          message: plainText(message),
          suppressions: SUPPRESSIONS[state],
          properties: { state, severity },
          partialFingerprints: { "suture/v1": identity },
          locations: [
            file
              ? {
                  physicalLocation: {
                    artifactLocation: { uri: file.split("/").map(encodeURIComponent).join("/") },
                    region: { startLine: line ?? 1 },
                  },
                }
              : { logicalLocations: [{ fullyQualifiedName: identity, kind: "resource" }] },
          ],
        })),
      },
    ],
  };
}
