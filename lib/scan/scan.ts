import { compare } from "./compare";
import { readIgnoreRules } from "./ignore-file";
import { publish } from "./publish/publish";
import type { Comparison, ScannedStack, ScanResult } from "./types";

/** `compare`, as a report with every secret masked, and with the repository's ignore rules. */
export async function scanStack(...request: Parameters<typeof compare>): Promise<ScanResult> {
  return resultOf(request[0], await compare(...request));
}

/** The second half of `scanStack`, for a caller that also needs the comparison. */
export async function resultOf(stack: ScannedStack, comparison: Comparison): Promise<ScanResult> {
  const result = await publish(comparison);
  const configuration = (await stack.code("deployed"))?.configuration;
  if (!configuration) return result;
  const { rules, diagnostics } = readIgnoreRules(configuration.tree, configuration.dir);
  result.report.diagnostics.push(...diagnostics);
  if (rules.length > 0) result.report.ignoreRules = rules;
  return result;
}
