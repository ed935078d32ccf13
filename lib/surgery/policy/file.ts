import { posix } from "node:path";
import { z } from "zod";
import { readUtf8, type SourceTree } from "../../git/source-tree";
import { parseSettings, settingsFiles } from "../../stack/settings-file";
import type { Stack } from "../../stack/types";
import { policyRulesSchema, type PolicyRules } from "./rules";

// Strict, since a misspelt key would switch a safeguard off.
const policySchema = z.strictObject({ surgery: policyRulesSchema.nullish() });
const fileSchema = policySchema.extend({ ignore: z.unknown().optional() }).nullish();
const KEYS = "surgery: protected, freeze, rego, allowUnlocked";

/** The policy in each `.suture.yml` over the stack's folder. Rego paths become tree paths. */
export function readPolicyFiles(tree: SourceTree, dir: string): { file: string; rules: PolicyRules }[] {
  return settingsFiles(tree, dir).map((file) => {
    const { value } = parseSettings(file, readUtf8(tree, file) ?? "", fileSchema, `ignore, and ${KEYS}`);
    const rules = value?.surgery ?? {};
    return { file, rules: { ...rules, rego: rules.rego?.map((path) => posix.join(posix.dirname(file), path)) } };
  });
}

export function combinePolicies({ allowUnlocked, documents }: NonNullable<Stack["policies"]>): PolicyRules {
  const all = documents.map(({ label, text }) => parsePolicy(label, text));
  return {
    allowUnlocked,
    protected: all.flatMap((rules) => rules.protected ?? []),
    freeze: all.flatMap((rules) => rules.freeze ?? []),
    rego: all.flatMap((rules) => rules.rego ?? []),
  };
}

/** A policy that the server holds. */
export function parsePolicy(label: string, text: string): PolicyRules {
  return parseSettings(label, text, policySchema.nullish(), KEYS).value?.surgery ?? {};
}
