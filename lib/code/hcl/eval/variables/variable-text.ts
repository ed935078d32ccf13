import type { Json } from "../../../../base/json";
import { stripBom } from "../../../../base/text";
import { isUserError, UserError } from "../../../../base/user-error";
import { sourceError, type Attribute, type Body } from "../../syntax/nodes";
import { parseFile } from "../../syntax/parse";
import { evaluateBody } from "../expressions/body";
import { evaluate } from "../expressions/expression";
import { createHost } from "../expressions/host";
import { emptyScope, type Scope } from "../expressions/scope";
import { toJson, unknownIn } from "../values/value";

export interface VariableText {
  attributes: Attribute[];
  /** The text that `attributes` were read from, with every other line blank. */
  tfvars: string;
  env: Record<string, string>;
}

export interface PastedVariable {
  name: string;
  /** Not a Terraform variable: Terragrunt's `get_env` and a deep scan's process read it. */
  isEnvironment: boolean;
  /** As far as it is a constant. */
  value: Json;
}

const ENVIRONMENT_LINE = /^[ \t]*(export[ \t]+|TF_VAR_)[\w-]+[ \t]*=/m;
const ASSIGNMENT =
  /(?:export[ \t]+)?([\w-]+)[ \t]*=[ \t]*(?:'([^']*)'|"((?:[^"\\]|\\.)*)"|(?!['"])([^\n]*))[ \t]*(?:#[^\n]*)?(?=\n|$)/sy;
const BLANK = /(?:\s|#[^\n]*)*/y;

/** Among shell lines, one that is tfvars: its value starts as HCL does, and its name is not in the style of `STAGE=`. */
const TFVARS_LINE =
  /(?!TF_VAR_|[A-Z][A-Z\d_]*=)[\w-]+[ \t]*=[ \t]*(?:["[{]|<<|(?:-?\d+(?:\.\d+)?|true|false|null)[ \t]*(?:#|$))/my;
const MAX_INNER_ASSIGNMENTS = 500;

/** Reads what a person pasted: tfvars in HCL or JSON, the lines of a shell or `.env` file, or a mix. */
export function parseVariableText(label: string, text: string): VariableText {
  const isJson = /^\s*\{/.test(text);
  const { tfvars, env } =
    !isJson && ENVIRONMENT_LINE.test(stripBom(text))
      ? separate(label, text.replace(/\r\n?/g, "\n"))
      : { tfvars: text, env: {} };
  return { tfvars, env, attributes: assignmentsOf(parseFile(label, tfvars, { outside: true, isJson })) };
}

/** Checks pasted variables, and lists them. A name that is given in both forms is listed in both. */
export function pastedVariables(text: string, label = "The variables"): PastedVariable[] {
  const { attributes, env } = parseVariableText(label, text);
  const scope = emptyScope(createHost([]));
  return [
    ...attributes.map(({ name, value: expression }) => {
      const value = evaluate(expression, scope);
      return { name, isEnvironment: false, value: unknownIn(value) ? null : toJson(value) };
    }),
    ...Object.entries(env).map(([key, value]) => ({
      name: pastedName(key),
      isEnvironment: pastedName(key) === key,
      value,
    })),
  ];
}

export function pastedName(environmentName: string): string {
  return environmentName.replace(/^TF_VAR_/, "");
}

export function variableNames(text: string, label?: string): string[] {
  return [...new Set(pastedVariables(text, label).map(({ name }) => name))];
}

export function assignmentsOf({ attributes, blocks: [block] }: Body): Attribute[] {
  if (block)
    throw sourceError(
      block,
      `Variables take no blocks. Write ${block.labels[0] ?? block.name} = followed by its value.`,
    );
  return [...attributes.values()];
}

function separate(label: string, text: string): Omit<VariableText, "attributes"> {
  const entries: [string, string][] = [];
  let tfvars = "";
  for (let at = 0, copied = 0; ;) {
    BLANK.lastIndex = at;
    TFVARS_LINE.lastIndex = ASSIGNMENT.lastIndex = at += BLANK.exec(text)![0].length;
    if (at >= text.length) return { tfvars, env: Object.fromEntries(entries) };
    if (TFVARS_LINE.test(text)) {
      const end = endOfAttribute(text, at);
      tfvars += text.slice(copied, at).replace(/[^\n]+/g, "") + text.slice(at, end);
      copied = at = end;
      continue;
    }
    const [, name, single, double, bare] = ASSIGNMENT.exec(text) ?? [];
    if (!name) {
      const line = text.slice(0, at).split("\n").length;
      throw new UserError(`${label}:${line}: Expected TF_VAR_name=value, with any quote closed.`);
    }
    entries.push([name, single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? bare!.replace(/\s#.*$/, "").trim()]);
    at = ASSIGNMENT.lastIndex;
  }
}

/** The next assignment may lie inside this one's map or heredoc, so the end is the first one before which it parses. */
function endOfAttribute(text: string, start: number): number {
  const next = /\n(?=[ \t]*(?:export[ \t]+)?[\w-]+[ \t]*=)/g;
  next.lastIndex = start;
  for (let tries = 0; tries < MAX_INNER_ASSIGNMENTS && next.test(text); tries++) {
    try {
      parseFile("", text.slice(start, next.lastIndex), { outside: true });
      return next.lastIndex;
    } catch (error) {
      if (!isUserError(error)) throw error;
    }
  }
  return text.length;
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
