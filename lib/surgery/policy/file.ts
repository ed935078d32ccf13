import { posix } from "node:path";
import { LineCounter, isNode, parseDocument } from "yaml";
import { z } from "zod";
import { UserError, messageOf } from "../../base/user-error";
import { readUtf8, type SourceTree } from "../../git/source-tree";
import type { Stack } from "../../stack/types";
import { policyRulesSchema, type PolicyRules } from "./rules";

const MAX_CHARACTERS = 256 * 1024;
const MAX_ALIASES = 50;

// Strict, since a misspelt key would switch a safeguard off.
const fileSchema = z.strictObject({ surgery: policyRulesSchema.nullish() }).nullish();

/** Every `.suture.yml` from the repository's root down to the stack's folder. Rego paths become tree paths. */
export function readPolicyFiles(tree: SourceTree, dir: string): { file: string; rules: PolicyRules }[] {
  const steps = dir === "." ? [] : dir.split("/");
  const folders = [".", ...steps.map((_, index) => steps.slice(0, index + 1).join("/"))];
  return folders.flatMap((folder) =>
    [".suture.yml", ".suture.yaml"].flatMap((name) => {
      const file = posix.join(folder, name);
      const text = readUtf8(tree, file);
      if (text === undefined) return [];
      const rules = parsePolicy(file, text);
      return [{ file, rules: { ...rules, rego: rules.rego?.map((path) => posix.join(folder, path)) } }];
    }),
  );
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

export function parsePolicy(file: string, text: string): PolicyRules {
  if (text.length > MAX_CHARACTERS) throw new UserError(`${file} is larger than the limit of 256 KB.`, "limit");
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const fault = (offset: number, message: string) =>
    new UserError(`${file}:${lineCounter.linePos(offset).line}: ${message}`);
  if (document.errors[0]) throw fault(document.errors[0].pos[0], `${document.errors[0].message}.`);
  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (error) {
    throw fault(0, `${messageOf(error)}.`);
  }
  const parsed = fileSchema.safeParse(value);
  if (parsed.success) return parsed.data?.surgery ?? {};
  const issue = parsed.error.issues[0]!;
  const node = document.getIn(issue.code === "unrecognized_keys" ? [...issue.path, issue.keys[0]] : issue.path, true);
  const advice =
    issue.code === "unrecognized_keys" ? ". The keys are surgery: protected, freeze, rego, allowUnlocked." : "";
  throw fault(
    (isNode(node) && node.range?.[0]) || 0,
    `${issue.path.join(".") || "top level"}: ${issue.message}${advice}`,
  );
}
