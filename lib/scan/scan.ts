import { compare } from "./compare";
import { readIgnoreRules } from "./ignore-file";
import { publish } from "./publish/publish";
import type { ScanResult } from "./types";

/** `compare`, as a report with every secret masked, and with the repository's ignore rules. */
export async function scanStack(...request: Parameters<typeof compare>): Promise<ScanResult> {
  const result = await publish(await compare(...request));
  const configuration = (await request[0].code("deployed"))?.configuration;
  if (!configuration) return result;
  const { rules, diagnostics } = readIgnoreRules(configuration.tree, configuration.dir);
  result.report.diagnostics.push(...diagnostics);
  if (rules.length > 0) result.report.ignoreRules = rules;
  return result;
}
