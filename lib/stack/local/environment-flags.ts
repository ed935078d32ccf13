/** The variables that `TF_CLI_ARGS` and `TF_CLI_ARGS_plan` add to `terraform plan`. */
import { UserError } from "../../base/user-error";

export type VariableFlag = { assignment: string } | { file: string };

/** Terraform puts each straight after the command's name, the general one first, which so comes later and wins. */
export const FLAG_VARIABLES = ["TF_CLI_ARGS_plan", "TF_CLI_ARGS"];

const PIECE = /(\s+)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([;&|<>])|([^\s'"\\;&|<>]+)/sy;

export function variableFlagsIn(name: string, text = ""): VariableFlag[] {
  const words = splitWords(name, text);
  const flags: VariableFlag[] = [];
  for (let at = 0; at < words.length; at++) {
    const [, flag, attached] = /^--?(var|var-file)(?:=(.*))?$/s.exec(words[at]!) ?? [];
    if (!flag) continue;
    const value = attached ?? words[++at];
    if (value === undefined) throw new UserError(`${name} ends in -${flag}. Give it a value.`);
    flags.push(flag === "var" ? { assignment: value } : { file: value });
  }
  return flags;
}

/** Unlike a shell, Terraform expands nothing, lets a backslash escape anything, and stops at a bare `;&|<>`. */
function splitWords(name: string, text: string): string[] {
  const words: (string | undefined)[] = [undefined];
  for (PIECE.lastIndex = 0; PIECE.lastIndex < text.length;) {
    const match = PIECE.exec(text);
    if (!match) throw new UserError(`${name} has a quote that is not closed, or ends in a backslash. Correct it.`);
    const [, space, single, double, escaped, operator, bare] = match;
    if (operator) break;
    if (space) words.push(undefined);
    else words.push((words.pop() ?? "") + (single ?? double?.replace(/\\(.)/gs, "$1") ?? escaped ?? bare));
  }
  return words.filter((word) => word !== undefined);
}
