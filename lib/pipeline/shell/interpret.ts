/** Walks a script as a shell would, running nothing. Where only a run can decide, it takes both ways. */
import { LRUCache } from "lru-cache";
import { parse } from "unbash";
import type {
  AndOr,
  Case,
  Command,
  CompoundList,
  If,
  ParsedScript,
  Pipeline,
  Statement,
  SyntaxNode,
  Word,
} from "unbash";
import type { Circumstances, OnFailure } from "../model";
import { mentionsApply } from "../runner";
import { bounded, isKnown, not, some, type Truth, unknown } from "../symbolic";
import { matchesPattern, testExpression } from "./conditions";
import { runSimple } from "./simple-command";
import { NEVER_SET, type Script, type Shell, subshellOf } from "./state";
import { expandFields, expandWord, joinFields } from "./words";

export interface Frame extends Omit<Circumstances, "place"> {
  script: Script;
  depth: number;
  /** Collects what is printed, inside `$(…)`. */
  output?: string[];
}

export interface Outcome {
  /** Whether it succeeded. Only tests are taken to fail. */
  ok: Truth;
  /** It left the script, the function or the loop's round. */
  left?: "exit" | "return" | "loop";
}

const MAX_DEPTH = 100;
const MAX_ROUNDS = 100;
const FAILS = /\b(exit|return)\s+["']?[1-9$]|\bfalse\b|\b(exit|die|fail)\s*($|[;}])/m;
const KEEPS_STATUS = /\$\?|PIPESTATUS/;

const parsed = new LRUCache<string, ParsedScript>({
  maxSize: 2_000_000,
  sizeCalculation: (_, text) => text.length + 1,
});

export function runScript(
  script: Script,
  shell: Shell,
  outer: Omit<Frame, "script" | "depth"> & { depth?: number },
): Outcome {
  const frame = { ...outer, script, depth: outer.depth ?? 0 };
  const tree = parsed.get(script.text) ?? parse(script.text);
  parsed.set(script.text, tree);
  const [error] = tree.errors ?? [];
  if (error) shell.runner.record({ kind: "opaque", what: "A script that is not valid shell" }, at(frame, error.pos));
  return runList(tree.commands, shell, frame);
}

function at(frame: Frame, offset: number): Circumstances {
  let line = 0;
  const { text } = frame.script;
  for (let index = text.indexOf("\n"); index >= 0 && index < offset; index = text.indexOf("\n", index + 1)) line++;
  return { ...frame, place: frame.script.placeOfLine(line) };
}

function withFailure(frame: Frame, onFailure: OnFailure): Frame {
  return frame.onFailure === "swallowed" || onFailure === "stops" ? frame : { ...frame, onFailure };
}

/** For a command whose status the shell drops, judged by the text that follows it. */
function unchecked(frame: Frame, following: string): Frame {
  return withFailure(frame, KEEPS_STATUS.test(following) ? "unknown" : "swallowed");
}

function runList(statements: readonly Statement[], shell: Shell, frame: Frame): Outcome {
  let outcome: Outcome = { ok: true };
  for (const statement of statements) {
    const isLast = statement === statements.at(-1);
    const following = frame.script.text.slice(statement.end, statement.end + 200);
    const stops = !statement.background && (shell.errexit || isLast);
    const inner = stops ? frame : unchecked(frame, following);
    const { command } = statement;
    outcome = command.type === "AndOr" ? runAndOr(command, shell, inner, isLast) : run(command, shell, inner);
    if (outcome.left) break;
  }
  return outcome;
}

export function run(node: SyntaxNode, shell: Shell, outer: Frame): Outcome {
  shell.runner.audit.spend();
  const frame = { ...outer, depth: outer.depth + 1 };
  if (frame.depth > MAX_DEPTH) {
    shell.runner.record({ kind: "opaque", what: "A script nested this deeply" }, at(frame, node.pos));
    return { ok: undefined, left: "exit" };
  }
  switch (node.type) {
    case "Command":
      return runCommand(node, shell, frame);
    case "Pipeline":
      return runPipeline(node, shell, frame);
    case "CompoundList":
      return runList(node.commands, shell, frame);
    case "Redirected":
      return run(node.command, shell, frame);
    case "BraceGroup":
      return run(node.body, shell, frame);
    case "Subshell":
      return { ok: run(node.body, subshellOf(shell), frame).ok };
    case "If":
      return runIf(node, shell, frame);
    case "Case":
      return runCase(node, shell, frame);
    case "For":
      for (const value of roundsOf(node.wordlist?.flatMap((word) => fieldsOf(word, shell, frame)) ?? shell.args)) {
        shell.variables.set(node.name.value, value);
        const outcome = run(node.body, shell, frame);
        if (outcome.left && outcome.left !== "loop") return outcome;
      }
      return { ok: true };
    case "While":
      run(node.clause, shell, withFailure(frame, "unknown"));
      return { ok: run(node.body, shell, frame).ok };
    case "ArithmeticFor":
    case "Select":
    case "Coproc":
      return { ok: run(node.body, shell, frame).ok };
    case "Function":
      shell.functions.set(node.name.value, { body: node.body, script: frame.script });
      return { ok: true };
    case "TestCommand":
      return { ok: testExpression(node.expression, (word) => textOf(word, shell, frame)) };
    default:
      return { ok: undefined };
  }
}

function roundsOf(values: string[]): string[] {
  if (values.length > MAX_ROUNDS) return [unknown("item")];
  return values.map((value) => value.replace(/\*+/g, unknown("name")));
}

function substitute(shell: Shell, frame: Frame) {
  return (script: ParsedScript): string | undefined => {
    const output: string[] = [];
    runList(script.commands, subshellOf(shell), { ...frame, output });
    return output.length === 1 && output[0] !== "" ? output[0]!.trimEnd() : undefined;
  };
}

function fieldsOf(word: Word, shell: Shell, frame: Frame): string[] {
  return expandFields(word, shell, substitute(shell, frame));
}

function textOf(word: Word, shell: Shell, frame: Frame): string {
  return expandWord(word, shell, substitute(shell, frame));
}

function runCommand(command: Command, shell: Shell, frame: Frame): Outcome {
  const name = command.name ? fieldsOf(command.name, shell, frame) : [];
  const assigned = new Map<string, string>();
  const args: string[] = [];
  for (const part of [...command.prefix, ...command.args]) {
    if (part.type === "Word") args.push(...fieldsOf(part, shell, withFailure(frame, "swallowed")));
    if (part.type !== "Assignment") continue;
    const before = (part.append && shell.variables.get(part.name)) || "";
    const value =
      part.value.type === "Word"
        ? before + textOf(part.value, shell, frame)
        : joinFields([before, ...part.value.elements.flatMap((word) => fieldsOf(word, shell, frame))]);
    assigned.set(name[0] === "alias" ? `alias ${part.name}` : part.name, bounded(value));
  }
  const keeps = name.length === 0 || ["export", "local", "declare", "readonly", "alias"].includes(name[0]!);
  const target = keeps || assigned.size === 0 ? shell : subshellOf(shell);
  for (const entry of assigned) target.variables.set(...entry);
  if (keeps) return { ok: true };

  const redirect = command.redirects.findLast(
    (it) => it.type === "Redirect" && /^>>?$/.test(it.operator) && !it.descriptor,
  );
  const file = redirect?.type === "Redirect" && redirect.target ? textOf(redirect.target, shell, frame) : undefined;
  const output = file === undefined ? frame.output : [];
  const here = at(frame, command.pos);
  const input = command.redirects.findLast((it) => it.type === "HereDoc")?.body?.text ?? "";
  if (/^(\w{0,2}sh|sudo|docker|kubectl)$/.test(name[0] ?? "") && mentionsApply(input))
    shell.runner.record({ kind: "opaque", what: `The here-document given to ${name[0]}` }, here);
  const outcome = runSimple([...name, ...args], target, { ...frame, output }, here);
  if (file !== undefined) shell.appended.get(file)?.push(...output!);
  if (file !== undefined && isKnown(file) && !file.startsWith("/dev/")) {
    shell.runner.record(
      { kind: "fetch", pattern: file.startsWith("/") ? file : `${shell.cwd}/${file}`, via: name[0]! },
      here,
    );
  }
  return outcome;
}

function runPipeline({ commands, prefixes }: Pipeline, shell: Shell, frame: Frame): Outcome {
  const negated = prefixes.filter(({ type }) => type === "Negation").length % 2 === 1;
  if (commands.length === 1) {
    const outcome = run(commands[0]!, shell, frame);
    return negated ? { ok: isTest(commands[0]!) ? not(outcome.ok) : undefined } : outcome;
  }
  for (const command of commands) {
    const counts = shell.pipefail || command === commands.at(-1);
    const following = frame.script.text.slice(command.end, command.end + 200);
    const inner = counts ? frame : withFailure(frame, following.includes("PIPESTATUS") ? "unknown" : "swallowed");
    run(command, subshellOf(shell), { ...inner, output: undefined });
  }
  frame.output?.push("");
  return {
    ok: negated || /\bgrep\b/.test(frame.script.text.slice(commands[0]!.pos, commands.at(-1)!.end)) ? undefined : true,
  };
}

function runAndOr({ commands, operators, end }: AndOr, shell: Shell, frame: Frame, isLast: boolean): Outcome {
  const { text } = frame.script;
  let outcome: Outcome = { ok: true };
  for (const [index, command] of commands.entries()) {
    const fallback = operators.indexOf("||", index);
    const rest = text.slice(command.end, end);
    let inner = frame;
    if (fallback >= 0) {
      const handler = text.slice(commands[fallback + 1]!.pos, end);
      if (!FAILS.test(handler))
        inner = /^(true|:|echo\b[^$]*|exit 0)$/.test(handler)
          ? withFailure(frame, "swallowed")
          : withFailure(frame, "unknown");
    } else if (rest && !isLast && !/\bapply\b/.test(rest)) {
      // `set -e` ignores a failure before the last `&&`.
      inner = unchecked(frame, text.slice(end, end + 200));
    }
    const [before, isFallback] = [commands[index - 1], operators[index - 1] === "||"];
    // Any command but a test is taken to succeed, and may yet fail.
    const failed = before && !isTest(before) && outcome.ok ? undefined : not(outcome.ok);
    const wanted = !before || (isFallback ? failed : outcome.ok);
    if (wanted) outcome = run(command, shell, inner);
    else if (wanted === undefined) {
      const guard = text.slice(commands[0]!.pos, command.pos);
      runEither(shell, inner, [{ guard, body: command }, { guard: "" }]);
      if (isFallback) outcome = { ok: isTest(command) ? undefined : true };
    }
    if (outcome.left) break;
  }
  return outcome;
}

function isTest(node: SyntaxNode): boolean {
  return node.type === "TestCommand" || (node.type === "Command" && ["[", "test"].includes(node.name?.value ?? ""));
}

interface Branch {
  guard: string;
  body?: SyntaxNode;
}

function runIf(node: If, shell: Shell, frame: Frame): Outcome {
  const { text } = frame.script;
  const whole = text.slice(node.pos, node.end);
  const clauseFrame = FAILS.test(whole)
    ? frame
    : withFailure(frame, /\bapply\b|=/.test(text.slice(node.then.pos, node.end)) ? "unknown" : "swallowed");
  const branches: Branch[] = [];
  for (const { clause, then } of [node, ...node.elif]) {
    const { ok } = run(clause, shell, clauseFrame);
    const truth = hasOnlyTests(clause) ? ok : undefined;
    if (truth !== false) branches.push({ guard: text.slice(clause.pos, clause.end), body: then });
    if (truth) return runEither(shell, frame, branches);
  }
  return runEither(shell, frame, [...branches, { guard: `else ${branches[0]?.guard}`, body: node.else }]);
}

function hasOnlyTests({ commands }: CompoundList): boolean {
  return commands.every(({ command }) => ("commands" in command ? command.commands.every(isTest) : isTest(command)));
}

function runCase({ word, items }: Case, shell: Shell, frame: Frame): Outcome {
  const value = textOf(word, shell, frame);
  const branches: Branch[] = [];
  for (const { pattern, body } of items) {
    const truth = some(pattern.map((it) => matchesPattern(textOf(it, shell, frame), value)));
    if (truth !== false) branches.push({ guard: `${value} ${pattern[0]?.text}`, body });
    if (truth) return runEither(shell, frame, branches);
  }
  return runEither(shell, frame, [...branches, { guard: "" }]);
}

function awaitsUnset(guard: string, { runner, variables }: Shell): boolean {
  const [, name] = /^(?!else )[^|!]*?\$\{?(?!GITHUB_)([A-Z]\w*)\}?"? ==? "?\w/.exec(guard) ?? [];
  return runner.knowsEveryVariable && name !== undefined && !variables.has(name);
}

/** Exactly one of the branches runs. What they leave different is unknown afterwards. */
function runEither(shell: Shell, frame: Frame, branches: Branch[]): Outcome {
  const [{ body: only } = {}] = branches;
  if (branches.length === 1) return only ? run(only, shell, frame) : { ok: true };
  const ends = branches.flatMap(({ guard, body }) => {
    const copy = subshellOf(shell);
    const left =
      body &&
      run(body, copy, {
        ...frame,
        guards: [...frame.guards, unknown(`shell ${awaitsUnset(guard, shell) ? NEVER_SET : ""} ${guard}`)],
      }).left;
    return left ? [] : [copy];
  });
  const [first] = ends;
  if (!first) return { ok: undefined };
  for (const name of new Set(ends.flatMap(({ variables }) => [...variables.keys()]))) {
    const values = new Set(ends.map(({ variables }) => variables.get(name)));
    shell.variables.set(name, values.size === 1 ? first.variables.get(name)! : unknown(name));
  }
  for (const { functions } of ends) for (const entry of functions) shell.functions.set(...entry);
  shell.cwd = ends.every(({ cwd }) => cwd === first.cwd) ? first.cwd : `${shell.cwd}/${unknown("folder")}`;
  return { ok: true };
}
