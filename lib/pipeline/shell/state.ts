import type { Command, Function as ShellFunction } from "unbash";
import type { Circumstances } from "../model";
import type { Runner } from "../runner";
import type { Place } from "../types";

/** Marks the guard of a branch that asks for a variable which nothing in the job sets. */
export const NEVER_SET = "never-set";

export interface Script {
  text: string;
  placeOfLine(index: number): Place;
}

export interface Shell {
  runner: Runner;
  /** Absolute. */
  cwd: string;
  variables: Map<string, string>;
  args: string[];
  functions: Map<string, { body: ShellFunction["body"] | Command; script: Script }>;
  errexit: boolean;
  pipefail: boolean;
  /** Text appended to `$GITHUB_ENV` and its like, by the variable's value. */
  appended: Map<string, string[]>;
}

/** A simple command, with its words expanded. */
export interface Invocation {
  name: string;
  args: string[];
  cwd: string;
  variables: ReadonlyMap<string, string>;
  runner: Runner;
  at: Circumstances;
}

export function newShell(runner: Runner, cwd: string, variables: Map<string, string>, pipefail: boolean): Shell {
  return { runner, cwd, variables, args: [], functions: new Map(), errexit: true, pipefail, appended: new Map() };
}

export function subshellOf(shell: Shell): Shell {
  return { ...shell, variables: new Map(shell.variables), functions: new Map(shell.functions) };
}

/** The value of `-name value`, `--name value` or `--name=value`; the last one wins. */
export function flagValue(args: string[], ...names: string[]): string | undefined {
  return flagValues(args, ...names).at(-1);
}

export function flagValues(args: string[], ...names: string[]): string[] {
  return args.flatMap((arg, index) => {
    const [, name = "", value = args[index + 1]] = /^--?([\w-]+)(?:=(.*))?$/s.exec(arg) ?? [];
    return names.includes(name) && value !== undefined ? [value] : [];
  });
}

export function hasFlag(args: string[], ...names: string[]): boolean {
  return args.some((arg) => names.includes(/^--?([\w-]+)(=true)?$/.exec(arg)?.[1] ?? ""));
}
