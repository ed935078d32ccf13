/** Source text leaks too: the line above a traced value may be a password. Line numbers survive redaction. */
import { isUserError } from "../base/user-error";
import { readText } from "../git/source-tree";
import { HIDDEN, MASK } from "../report/types";
import { redactCredentials } from "../secrets/redact-text";
import { isSecretAttribute, isSecretName } from "../secrets/secret-names";
import { childrenOf, flagSetting, staticString, type Expression } from "./hcl/syntax/nodes";
import { outlineOf, SEPARATOR, type OutlineEntry } from "./hcl/syntax/outline";
import { OutlineIndex } from "./hcl/syntax/outline-index";
import { parseFile } from "./hcl/syntax/parse";
import type { Evaluation, Range } from "./hcl/types";

export interface RedactionOptions {
  /** Tells which literals flow into secrets. Ranges below are in its tree. */
  evaluation?: Evaluation;
  /** The origins of values that are no secret. In a variable or data file, nothing else is shown. */
  shown?: Range[];
  hidden?: Range[];
}

/** A string or other literal. Without a mask it is kept, less any credential that shows in it. */
interface Cut {
  start: number;
  end: number;
  mask?: string;
}

/** Where the values that matter are, by their place in the syntax, which other versions of the file share. */
interface Rules {
  shown: string[];
  hidden: string[];
  secrets: string[];
}

const CODE = /\.((tf|tofu)(\.json)?|hcl)$/;
const PARSEABLE = /\.(tf|tofu|hcl|tfvars|json)$/;
const MIN_SECRET_LENGTH = 8;
const COMMENT = /(?:#|\/\/)[^\r\n]*|\/\*[^]*?\*\//g;

/** The result redacts any version of a file. One that does not parse is withheld whole. */
export function createRedactor({
  evaluation,
  shown = [],
  hidden = [],
}: RedactionOptions): (file: string, text: string) => string {
  const literals = evaluation?.secretLiterals() ?? [];
  const shownStarts = new Set(shown.map(({ file, start }) => `${file}:${start}`));
  const isShown = ({ file, start }: Range) => shownStarts.has(`${file}:${start}`);
  const secretRanges = [...hidden, ...literals.filter((literal) => literal.isSecretItself || !isShown(literal))];
  const current = (file: string) => (evaluation && readText(evaluation.tree, file)) ?? "";
  const secrets = literals
    .filter(({ isSecretItself }) => isSecretItself)
    .map(({ file, start, end }) => /^"([^"]*)"$/.exec(current(file).slice(start, end))?.[1] ?? "")
    .filter((text) => text.length >= MIN_SECRET_LENGTH);

  return (file, text) => {
    const [mayShow = [], mustHide = []] = [shown, secretRanges].map((ranges) =>
      ranges.filter((range) => range.file === file),
    );
    try {
      if (!PARSEABLE.test(file)) return text === current(file) ? redactData(text, mayShow, mustHide) : withheld(text);
      const index = new OutlineIndex(current(file) ? outlineOf(file, current(file)) : []);
      const pathsOf = (ranges: Range[]) => ranges.flatMap((range) => index.entryAt(range)?.path ?? []);
      const isShownWhole = mayShow.some(({ start }) => start === 0) && text === current(file);
      return redactSyntax(file, text, {
        shown: isShownWhole ? [""] : pathsOf(mayShow),
        hidden: pathsOf(mustHide),
        secrets,
      });
    } catch (error) {
      if (isUserError(error)) return withheld(text);
      throw error;
    }
  };
}

function redactSyntax(file: string, text: string, rules: Rules): string {
  const isCode = CODE.test(file);
  const entries = outlineOf(file, text);
  const owned = new Set(entries.map(({ value }) => value));
  const under = (paths: string[], { path }: OutlineEntry) =>
    paths.some((above) => path === above || path.startsWith(above + SEPARATOR));
  const hidden = [...rules.hidden, ...secretByShape(file, text, entries)];
  const cuts: Cut[] = [];

  for (const entry of entries) {
    const isSecret = under(hidden, entry) || isSecretPlace(entry, isCode);
    const mask = isSecret ? MASK : isCode || under(rules.shown, entry) ? undefined : HIDDEN;
    const visit = (expression: Expression): void => {
      const { start, end } = expression;
      const isText = expression.type === "template" || staticString(expression) !== undefined;
      const isScalar =
        expression.type === "literal" &&
        expression.value !== null &&
        (!isCode || typeof expression.value !== "boolean");
      const repeats = isText && rules.secrets.some((secret) => text.slice(start, end).includes(secret));
      if (repeats || (mask && (isText || isScalar))) cuts.push({ start, end, mask: repeats ? MASK : mask });
      else if (isText) cuts.push({ start, end });
      else if (expression.type === "object") {
        for (const { key } of expression.items) cuts.push({ start: key.start, end: key.end });
      } else for (const child of childrenOf(expression)) if (!owned.has(child)) visit(child);
    };
    if (entry.value) visit(entry.value);
  }

  const comment = (old: string) => (isCode ? redactCredentials(old) : `# ${HIDDEN}${newlinesOf(old)}`);
  const between = (gap: string) => (file.endsWith(".json") ? redactCredentials(gap) : gap.replace(COMMENT, comment));
  let [result, at] = ["", 0];
  cuts.sort((a, b) => a.start - b.start || b.end - a.end);
  for (let next = 0; next < cuts.length;) {
    const { start, end } = cuts[next]!;
    // A mask inside a template takes the whole template, as in "${jsonencode({ password = "…" })}".
    let mask: string | undefined;
    for (; next < cuts.length && cuts[next]!.start < end; next++) mask ??= cuts[next]!.mask;
    const old = text.slice(start, end);
    result += between(text.slice(at, start)) + (mask ? `"${mask}"${newlinesOf(old)}` : redactCredentials(old));
    at = end;
  }
  return rules.secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), result + between(text.slice(at)));
}

function isSecretPlace({ names }: OutlineEntry, isCode: boolean): boolean {
  const [kind, label = "", ...rest] = names;
  if (!isCode) return isSecretAttribute("", names);
  if (kind === "resource" || kind === "data") return isSecretAttribute(label, rest.slice(1));
  if (kind === "variable" || kind === "output") {
    return ["default", "value"].includes(rest[0] ?? "") && isSecretAttribute("", [label, ...rest.slice(1)]);
  }
  return isSecretAttribute("", kind === "module" ? rest : names);
}

/** Values that are secret by what stands beside them: `sensitive = true`, or `name = "DB_PASSWORD"`. */
function secretByShape(file: string, text: string, entries: OutlineEntry[]): string[] {
  const declared = parseFile(file, text)
    .blocks.filter((block) => flagSetting(block, "sensitive") || flagSetting(block, "ephemeral"))
    .flatMap(({ name, labels }) =>
      ["default", "value"].map((attribute) => ["", [name, ...labels].join(" "), attribute].join(SEPARATOR)),
    );
  const paired = entries
    .filter(({ name, value }) => /^(name|key)$/i.test(name) && isSecretName(staticString(value) ?? ""))
    .flatMap(({ path, name }) => ["value", "Value"].map((sibling) => path.slice(0, -name.length) + sibling));
  const wrapped = entries
    .filter(({ value }) => value?.type === "call" && value.name === "sensitive")
    .map(({ path }) => path);
  return [...declared, ...paired, ...wrapped];
}

/** A template, script or YAML file has no syntax that we could judge by, so only the lines on a trail are shown. */
function redactData(text: string, shown: Range[], hidden: Range[]): string {
  const covers = (ranges: Range[], line: number) => ranges.some((range) => range.line <= line && line <= range.endLine);
  const lines = text.split("\n").map((content, index) => {
    if (!content.trim() || (covers(shown, index + 1) && !covers(hidden, index + 1))) return content;
    return `${/^[ \t]*/.exec(content)![0]}${HIDDEN}`;
  });
  return redactCredentials(lines.join("\n"));
}

function withheld(text: string): string {
  return text && `# Not shown: this version could not be checked for secrets.${newlinesOf(text)}`;
}

function newlinesOf(text: string): string {
  return text.match(/\r?\n/g)?.join("") ?? "";
}
