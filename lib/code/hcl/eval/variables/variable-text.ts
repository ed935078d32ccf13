import type { Json } from "../../../../base/json";
import { stripBom } from "../../../../base/text";
import { UserError } from "../../../../base/user-error";
import { sourceError, type Attribute, type Body } from "../../syntax/nodes";
import { parseFile } from "../../syntax/parse";
import { evaluateBody } from "../expressions/body";
import { createHost } from "../expressions/host";
import { emptyScope, type Scope } from "../expressions/scope";
import { toJson, unknownIn } from "../values/value";

export type VariableText = { attributes: Attribute[] } | { env: Record<string, string> };

const ENVIRONMENT_LINE = /^[ \t]*(export[ \t]+|TF_VAR_)[\w-]+[ \t]*=/m;
const ASSIGNMENT =
  /(?:export[ \t]+)?([\w-]+)[ \t]*=[ \t]*(?:'([^']*)'|"((?:[^"\\]|\\.)*)"|(?!['"])([^\n]*))[ \t]*(?:#[^\n]*)?(?=\n|$)/sy;
const BLANK = /(?:\s|#[^\n]*)*/y;

/** Reads what a person pasted: tfvars in HCL or JSON, or the lines of a shell or `.env` file. */
export function parseVariableText(label: string, text: string): VariableText {
  const env = environmentLines(text, label);
  if (env) return { env };
  return { attributes: assignmentsOf(parseFile(label, text, { outside: true, isJson: /^\s*\{/.test(text) })) };
}

/** Undefined when the text is tfvars. */
export function environmentLines(text: string, label = "The variables"): Record<string, string> | undefined {
  return ENVIRONMENT_LINE.test(stripBom(text)) ? parseEnvironment(label, text.replace(/\r\n?/g, "\n")) : undefined;
}

/** Checks pasted variables, and names them. */
export function variableNames(text: string, label = "The variables"): string[] {
  const parsed = parseVariableText(label, text);
  if ("attributes" in parsed) return parsed.attributes.map(({ name }) => name);
  return Object.keys(parsed.env).map((name) => name.replace(/^TF_VAR_/, ""));
}

export function assignmentsOf({ attributes, blocks: [block] }: Body): Attribute[] {
  if (block)
    throw sourceError(
      block,
      `Variables take no blocks. Write ${block.labels[0] ?? block.name} = followed by its value.`,
    );
  return [...attributes.values()];
}

function parseEnvironment(label: string, text: string): Record<string, string> {
  const entries: [string, string][] = [];
  for (let at = 0; ; at = ASSIGNMENT.lastIndex) {
    BLANK.lastIndex = at;
    ASSIGNMENT.lastIndex = at += BLANK.exec(text)![0].length;
    if (at >= text.length) return Object.fromEntries(entries);
    const [, name, single, double, bare] = ASSIGNMENT.exec(text) ?? [];
    if (!name) {
      const line = text.slice(0, at).split("\n").length;
      throw new UserError(`${label}:${line}: Expected TF_VAR_name=value, with any quote closed.`);
    }
    entries.push([name, single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? bare!.replace(/\s#.*$/, "").trim()]);
  }
}

/** A file of constants, such as a backend's settings or a lock file. Blocks nest by type and label. */
export function parseSettings(file: string, text: string): Record<string, Json> {
  return settingsOf(parseFile(file, text), emptyScope(createHost([]))).config;
}

export function settingsOf(body: Body, scope: Scope): { config: Record<string, Json>; unknown: string[] } {
  const config = new Map<string, Json>();
  const unknown: string[] = [];
  for (const [name, value] of evaluateBody({ attributes: body.attributes, blocks: [] }, scope).entries) {
    if (unknownIn(value)) unknown.push(name);
    else if (value.kind !== "null") config.set(name, toJson(value));
  }
  for (const block of body.blocks) {
    const inner = settingsOf(block, scope);
    const nested = block.labels.reduceRight((value, label) => ({ [label]: value }), inner.config);
    config.set(block.name, { ...(config.get(block.name) as object), ...nested });
    if (inner.unknown.length > 0) unknown.push(block.name);
  }
  return { config: Object.fromEntries(config), unknown };
}
