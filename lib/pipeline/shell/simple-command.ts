import { posix } from "node:path";
import type { Circumstances } from "../model";
import { MENTIONS_TERRAFORM } from "../runner";
import { isKnown, unknown } from "../symbolic";
import { isCommandOutput } from "./words";
import { testArguments } from "./conditions";
import { type Frame, type Outcome, run, runScript } from "./interpret";
import { recordProgram } from "./programs";
import { type Shell, subshellOf } from "./state";

const DONE: Outcome = { ok: true };
const WRAPPERS = ["sudo", "env", "time", "timeout", "nice", "nohup", "exec", "stdbuf", "retry"];
/** Those whose value is the next word. */
const WRAPPER_OPTIONS: Record<string, RegExp> = {
  sudo: /^-([ug]|-user|-group)$/,
  env: /^-(u|-unset)$/,
  timeout: /^-(s|-signal)$/,
};
/** These run whatever follows `--`. */
const LAUNCHERS = ["aws-vault", "mise", "op", "doppler", "chamber", "tfcmt", "infisical", "dotenv"];
const SHELLS = ["bash", "sh", "zsh", "dash", "ash"];
const MAX_SCRIPT_LENGTH = 256 * 1024;

/** The shell's own commands, functions and the repository's scripts. Any other program is only recorded. */
export function runSimple([word = "", ...args]: string[], shell: Shell, frame: Frame, at: Circumstances): Outcome {
  const name = posix.basename(word);
  const inline = (text: string) => ({ text, placeOfLine: () => at.place });
  const defined = shell.functions.get(word);
  if (defined) {
    const outerArgs = shell.args;
    shell.args = args;
    const { left } = run(defined.body, shell, { ...frame, script: defined.script });
    shell.args = outerArgs;
    return left === "exit" ? { ok: true, left } : DONE;
  }
  const builtin = runBuiltin(word, args, shell, frame);
  if (builtin) return builtin;
  // As in `eval "$(ssh-agent)"`, whose inner command has been looked at.
  if (name === "eval") return isCommandOutput(args[0] ?? "") ? DONE : runScript(inline(args.join(" ")), shell, frame);
  if (WRAPPERS.includes(name) || (name === "command" && !args[0]?.startsWith("-"))) {
    const isValue = (index: number) => WRAPPER_OPTIONS[name]?.test(args[index - 1] ?? "");
    const start = args.findIndex((arg, index) => !/^(-|\w+=|\d+[smh]?$)/.test(arg) && !isValue(index));
    const inner = subshellOf(shell);
    for (const arg of args.slice(0, start)) assign(arg, inner);
    return start < 0 ? DONE : runSimple(args.slice(start), inner, { ...frame, depth: frame.depth + 1 }, at);
  }
  if (LAUNCHERS.includes(name) && args.includes("--")) {
    const inner = args.slice(args.indexOf("--") + 1);
    if (name !== "tfcmt" || MENTIONS_TERRAFORM.test(inner[0] ?? "")) return runSimple(inner, shell, frame, at);
  }
  if (word === "source" || word === ".") return runFile(args, shell, frame, at, true);
  if (SHELLS.includes(name)) {
    const start = args.findIndex((arg, index) => !arg.startsWith("-") && !/^-\w*o$/.test(args[index - 1] ?? ""));
    if (start < 0) return DONE;
    const inner = { ...subshellOf(shell), errexit: false, pipefail: false };
    setOptions(args.slice(0, start), inner);
    if (!args.slice(0, start).some((arg) => /^-\w*c/.test(arg))) return runFile(args.slice(start), inner, frame, at);
    runScript(inline(args[start]!), { ...inner, args: args.slice(start + 2) }, frame);
    return DONE;
  }
  frame.output?.push("");
  const isRecognised = recordProgram({
    name,
    args,
    cwd: shell.cwd,
    variables: shell.variables,
    runner: shell.runner,
    at,
  });
  const isPath = word.includes("/") && !/^(\/(usr|opt|bin)\/|.*node_modules\/)/.test(word);
  if (isRecognised || !isPath) return DONE;
  return runFile([word, ...args], { ...subshellOf(shell), errexit: false, pipefail: false }, frame, at);
}

function runBuiltin(name: string, args: string[], shell: Shell, { output }: Frame): Outcome | undefined {
  const operands = args.filter((arg) => !arg.startsWith("-"));
  const path = posix.resolve(shell.cwd, operands[0] ?? ".");
  switch (name) {
    case "[":
    case "test":
      return { ok: testArguments(name === "[" ? args.slice(0, -1) : args) };
    case "exit":
    case "return":
      return { ok: true, left: name };
    case "break":
    case "continue":
      return { ok: true, left: "loop" };
    case "cd":
    case "pushd":
    case "popd": {
      const back = name === "popd" || args[0] === "-" ? shell.variables.get("OLDPWD") : undefined;
      shell.variables.set("OLDPWD", shell.cwd);
      // What a command prints may well be an absolute path, so the rest cannot be placed under this folder.
      const [first = "", ...rest] = operands[0]?.split("/") ?? [];
      const isAdrift = rest.length > 0 && isCommandOutput(first);
      shell.cwd = back ?? (isAdrift ? `${shell.runner.checkout}/${unknown(operands[0]!)}` : path);
      return DONE;
    }
    case "set":
      setOptions(args, shell);
      return DONE;
    case "shift":
      shell.args = shell.args.slice(Number(args[0] ?? 1));
      return DONE;
    case "read":
      for (const variable of operands) shell.variables.set(variable, unknown(variable));
      return { ok: undefined };
    case "unset":
      for (const variable of operands) shell.variables.set(variable, "");
      return DONE;
    case "echo":
      output?.push(args.filter((arg, index) => index > 0 || !/^-[ne]+$/.test(arg)).join(" "));
      return DONE;
    case "pwd":
      output?.push(shell.cwd);
      return DONE;
    case "dirname":
      output?.push(operands[0] && isKnown(operands[0]) ? posix.dirname(operands[0]) : "");
      return DONE;
    case "realpath":
    case "readlink":
      output?.push(isKnown(path) && !args.some((arg) => arg.startsWith("--relative")) ? path : "");
      return DONE;
    case "git":
      output?.push(args.includes("--show-toplevel") ? shell.runner.checkout : "");
      return DONE;
    case "grep":
    case "which":
      output?.push("");
      return { ok: undefined };
    case "cat":
      output?.push((operands.length === 1 && /version$/i.test(path) && shell.runner.read(path)) || "");
      return DONE;
    default:
      return undefined;
  }
}

function assign(text: string, shell: Shell): void {
  const [, name, value] = /^([\w-]+)=(.*)$/s.exec(text) ?? [];
  if (name) shell.variables.set(name, value!);
}

export function setOptions(args: string[], shell: Shell): void {
  for (const [index, arg] of args.entries()) {
    const isOn = (flag = "") => flag.startsWith("-");
    if (/^[-+][a-z]*e[a-z]*$/.test(arg)) shell.errexit = isOn(arg);
    if (arg === "errexit" || arg === "pipefail") shell[arg] = isOn(args[index - 1]);
  }
}

function runFile(
  [word = "", ...args]: string[],
  shell: Shell,
  frame: Frame,
  at: Circumstances,
  sourced = false,
): Outcome {
  const { runner } = shell;
  const path = posix.resolve(shell.cwd, word);
  const file = runner.inRepository(path);
  const text = runner.read(path);
  const [shebang = ""] = /^#!.*/.exec(text ?? "") ?? [];
  const isShell = text !== undefined && !text.includes("\0") && (!shebang || /\b(ba|z|da|a)?sh\b/.test(shebang));
  if (isShell && text.length <= MAX_SCRIPT_LENGTH) {
    if (!sourced) setOptions(shebang.split(/\s+/), shell);
    if (!sourced) shell.args = args;
    if (!sourced) shell.variables.set("0", path);
    const caller = shell.variables.get("BASH_SOURCE") ?? "";
    shell.variables.set("BASH_SOURCE", path);
    runScript({ text, placeOfLine: (index) => ({ file, line: index + 1 }) }, shell, {
      ...frame,
      depth: frame.depth + 10,
    });
    shell.variables.set("BASH_SOURCE", caller);
  } else if (text === undefined ? !sourced || !isKnown(word) || word.endsWith(".sh") : MENTIONS_TERRAFORM.test(text)) {
    runner.record({ kind: "opaque", what: `The script ${word}` }, at);
  }
  return DONE;
}
