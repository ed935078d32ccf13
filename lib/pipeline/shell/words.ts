import type { ParameterExpansionPart, ParsedScript, Word, WordPart } from "unbash";
import { bounded, isKnown, isWhollyUnknown, unknown } from "../symbolic";
import type { Shell } from "./state";

/** Runs `$(…)`, and gives its output when that can be told. */
export type Substitute = (script: ParsedScript) => string | undefined;

const SPLIT = "\0";

/** A word's fields: what an unquoted variable holds is split at spaces. */
export function expandFields(word: Word, shell: Shell, substitute: Substitute): string[] {
  const text = expand(word, shell, substitute, false);
  const fields = text.split(SPLIT).filter(Boolean);
  const isQuoted = /["']/.test(word.text) && !word.text.includes("@");
  return fields.length === 0 && isQuoted ? [""] : fields;
}

export function expandWord(word: Word, shell: Shell, substitute: Substitute): string {
  return expand(word, shell, substitute, true).replaceAll(SPLIT, " ");
}

function expand(word: Word, shell: Shell, substitute: Substitute, isQuoted: boolean): string {
  function part(it: WordPart, quoted: boolean): string {
    const split = (text: string) => (quoted ? text : text.replace(/\s+/g, SPLIT));
    switch (it.type) {
      case "Literal":
      case "SingleQuoted":
      case "AnsiCQuoted":
        return it.value;
      case "DoubleQuoted":
      case "LocaleString":
        return it.parts.map((child) => part(child, true)).join("");
      case "SimpleExpansion":
        return split(valueOf(it.text.slice(1)) ?? unknown(it.text.slice(1)));
      case "ParameterExpansion":
        return split(parameter(it));
      case "CommandExpansion":
      case "ProcessSubstitution":
        return split((it.script && substitute(it.script)) ?? unknown(`output-of ${it.text}`));
      case "Glob":
        return it.text;
      default:
        return unknown(it.text);
    }
  }

  function valueOf(name: string): string | undefined {
    if (name === "@" || name === "*") return shell.args.join(SPLIT);
    if (name === "#") return String(shell.args.length);
    if (/^[1-9]$/.test(name)) return shell.args[Number(name) - 1] ?? "";
    return name === "PWD" ? shell.cwd : shell.variables.get(name);
  }

  function parameter({ parameter: name, operation, prefix, index, text }: ParameterExpansionPart): string {
    const value = valueOf(name);
    if (name === "BASH_SOURCE" && value && !prefix && !operation) return value;
    if (prefix || (index && !/^[@*]$/.test(index.text))) return unknown(text);
    if (!operation) return value ?? unknown(name);
    if (operation.type === "Default") {
      const operand = () => expandWord(operation.operand, shell, substitute);
      if (operation.operator.endsWith("?")) return value ?? unknown(name);
      if (operation.operator.endsWith("+")) return value ? operand() : "";
      return value || operand();
    }
    if (operation.type === "Replace" && operation.operator === "//" && value !== undefined && isKnown(value)) {
      const pattern = expandWord(operation.pattern, shell, substitute);
      if (/^[\w/.-]$/.test(pattern))
        return value.split(pattern).join(expandWord(operation.replacement, shell, substitute).slice(0, 100));
    }
    return unknown(`${value}${text}`);
  }

  return word.parts ? word.parts.reduce((text, it) => bounded(text + part(it, isQuoted)), "") : word.value;
}

export function isCommandOutput(text: string): boolean {
  return isWhollyUnknown(text) && text.includes("output-of");
}

/** Arrays are kept as their elements, which `"${name[@]}"` gives back as fields. */
export function joinFields(fields: string[]): string {
  return fields.join(SPLIT);
}
