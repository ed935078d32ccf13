/** The variables that `TF_CLI_ARGS` and `TF_CLI_ARGS_plan` add to `terraform plan`. */
import { UserError } from "../../../../base/user-error";
import type { VariableSource } from "../../types";
import { environmentOf } from "./inputs";

export type VariableFlag = { assignment: string } | { file: string };

/** Terraform puts each straight after the command's name, the general one first, which so comes later and wins. */
export const FLAG_VARIABLES = ["TF_CLI_ARGS_plan", "TF_CLI_ARGS"];

const PIECE = /(\s+)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([;&|<>])|([^\s'"\\;&|<>]+)/sy;

/** The flags in the environment that `sources` hold. `findFile` gives a file by its path from the root module. */
export function ambientSources(
  sources: VariableSource[],
  findFile: (path: string, flag: string) => VariableSource,
): VariableSource[] {
  const environment = environmentOf(sources);
  return FLAG_VARIABLES.flatMap((name) => {
    const { value = "", isSecret } = environment[name] ?? {};
    return variableFlagsIn(name, value).map((given) => ({
      ...("file" in given
        ? findFile(given.file, `${name}: -var-file`)
        : { ...valueSource(`${name}: -var`, given.assignment), isSecret }),
      isAmbient: true,
    }));
  });
}

export function valueSource(flag: string, assignment: string): Extract<VariableSource, { kind: "value" }> {
  const [, name, value] = /^\s*([^=\s]+)\s*=(.*)$/s.exec(assignment) ?? [];
  if (name === undefined || value === undefined) throw new UserError(`Write each ${flag} as name=value.`);
  return { kind: "value", name, value };
}

function variableFlagsIn(name: string, text: string): VariableFlag[] {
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
