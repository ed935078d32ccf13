import { z } from "zod";
import { isUserError } from "../base/user-error";
import { readUtf8, type SourceTree } from "../git/source-tree";
import { hasExpired, MAX_IGNORE_RULES } from "../report/ignore-rules";
import type { FileIgnoreRule, ReportDiagnostic } from "../report/types";
import { parseSettings, settingsFiles } from "../stack/settings-file";

const pattern = z.string("Give a pattern in quotes; * matches anything.").trim().min(1).max(500);
const SAY_WHY = "Say why, for whoever finds this later.";
const ruleSchema = z.strictObject({
  address: pattern,
  field: pattern.default("*"),
  reason: z.string(SAY_WHY).trim().min(1, SAY_WHY).max(1000),
  expires: z.iso.date("Give the last day on which the rule holds, such as 2027-01-31.").optional(),
  critical: z.boolean("Write true or false.").default(false),
});
const fileSchema = z
  .strictObject({ ignore: z.array(ruleSchema, "Write a list of rules.").nullish(), surgery: z.unknown().optional() })
  .nullish();
const KEYS = "surgery, and ignore: address, field, reason, expires, critical";

function rulesIn(tree: SourceTree, file: string): FileIgnoreRule[] {
  const { value, lineOf } = parseSettings(file, readUtf8(tree, file) ?? "", fileSchema, KEYS);
  return (value?.ignore ?? []).map(({ expires, critical, ...rule }, index) => ({
    ...rule,
    ...(expires && { expiresAt: `${expires}T23:59:59.999Z` }),
    coversCritical: critical,
    file,
    line: lineOf(["ignore", index]),
  }));
}

/** The rules over a stack's folder. A file with a fault ignores nothing, so no finding is hidden by mistake. */
export function readIgnoreRules(
  tree: SourceTree,
  dir: string,
): { rules: FileIgnoreRule[]; diagnostics: ReportDiagnostic[] } {
  const rules: FileIgnoreRule[] = [];
  const diagnostics: ReportDiagnostic[] = [];
  const warn = (message: string, file?: string, line?: number): void =>
    void diagnostics.push({ severity: "warning", message, ...(file && { file, line }) });
  for (const file of settingsFiles(tree, dir)) {
    try {
      const found = rulesIn(tree, file);
      if (rules.length + found.length <= MAX_IGNORE_RULES) rules.push(...found);
      else warn(`No ignore rule of ${file} applies: a stack may have ${MAX_IGNORE_RULES}. Use patterns with *.`);
    } catch (error) {
      if (!isUserError(error)) throw error;
      warn(`No ignore rule of ${file} applies until this is mended. ${error.message}`);
    }
  }
  for (const { address, expiresAt, file, line } of rules.filter(hasExpired))
    warn(`The ignore rule for ${address} ended on ${expiresAt!.slice(0, 10)}. Remove it or renew it.`, file, line);
  return { rules, diagnostics };
}
