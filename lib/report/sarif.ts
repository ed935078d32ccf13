import type { Severity } from "./severity";

export interface SarifResult {
  rule: string;
  /** What the rule is about, in a phrase. */
  description: string;
  severity: Severity;
  message: string;
  file?: string;
  line?: number;
  /** The same across runs for the same finding. */
  identity: string;
}

const LEVELS: Record<Severity, string> = { critical: "error", high: "error", medium: "warning", low: "note" };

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
        results: results.map(({ rule, severity, message, file, line, identity }) => ({
          ruleId: rule,
          level: LEVELS[severity],
          message: plainText(message),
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
