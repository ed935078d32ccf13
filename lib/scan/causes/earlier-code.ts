/** A stack's code at an earlier commit, which may have had it in another folder. */
import { posix } from "node:path";
import { isUserError } from "../../base/user-error";
import { codeFilesIn, isCodeFile } from "../../code/hcl/config/module";
import { isWithin } from "../../code/hcl/eval/expressions/host";
import type { Configuration, Evaluation, VariableSource } from "../../code/hcl/types";
import { loadConfiguration } from "../../code/load";
import { UNIT_FILE } from "../../code/terragrunt/paths";
import type { FileChange } from "../../git/history";
import { readText, type SourceTree } from "../../git/source-tree";
import { evaluateCode } from "../../stack/evaluate";
import type { StackCode } from "../../stack/types";
import type { State } from "../../terraform/state";
import { stateFor, withoutReworded } from "./earlier-state";

/** Where a stack and its inputs are in a commit. */
export interface Layout {
  dir: string;
  variables: VariableSource[];
  /** Variable files that git ignores have no history, so earlier commits are read with today's. */
  untracked: Record<string, string>;
}

export function layoutOf({ configuration: { tree, dir }, variables = [] }: StackCode, committed: SourceTree): Layout {
  const beside = tree.list(dir).map(({ name }) => posix.join(dir, name));
  const inputs = [...beside.filter((path) => /\.tfvars(\.json)?$/.test(path)), ...variableFiles(variables)];
  const untracked = inputs.filter((path) => !committed.realPath(path));
  return { dir, variables, untracked: Object.fromEntries(untracked.map((path) => [path, readText(tree, path) ?? ""])) };
}

export function variableFiles(variables: VariableSource[]): string[] {
  return variables.flatMap((source) => (source.kind === "file" ? [source.path] : []));
}

export function holdsCode(tree: SourceTree, dir: string): boolean {
  return codeFilesIn(tree, dir).length > 0 || !!tree.realPath(posix.join(dir, UNIT_FILE));
}

/**
 * The layout in `older`, given that of its child and the `changes` between them. Undefined when the stack was moved
 * from one of several folders, and their names do not say which.
 */
export function layoutBefore(layout: Layout, older: SourceTree, changes: FileChange[]): Layout | undefined {
  const { dir, variables, untracked } = layout;
  if (holdsCode(older, dir)) return layout;
  const added = changes.filter(({ path, older }) => !older && posix.dirname(path) === dir);
  const names = added.map(({ path }) => posix.basename(path)).filter((name) => isCodeFile(name) || name === UNIT_FILE);
  const removed = changes.filter(({ path, newer }) => !newer && names.includes(posix.basename(path)));
  const folders = [...new Set(removed.map(({ path }) => posix.dirname(path)))];
  if (folders.length === 0) return layout;

  const [from, rival] = folders.filter((it) => folders.length === 1 || posix.basename(it) === posix.basename(dir));
  if (!from || rival) return undefined;
  const moved = (path: string) => (isWithin(dir, path) ? posix.join(from, posix.relative(dir, path)) : path);
  return {
    dir: from,
    variables: variables.map((source) => (source.kind === "file" ? { ...source, path: moved(source.path) } : source)),
    untracked: Object.fromEntries(Object.entries(untracked).map(([path, text]) => [moved(path), text])),
  };
}

/** Undefined for a commit that does not load, which nobody can have applied. */
export async function evaluateAt(
  tree: SourceTree,
  layout: Layout,
  { code, state, now }: { code: StackCode; state: State; now: Evaluation },
): Promise<{ configuration: Configuration; evaluation: Evaluation } | undefined> {
  const variables = layout.variables.filter((source) => source.kind !== "file" || tree.realPath(source.path));
  try {
    const configuration = await loadConfiguration(tree, layout.dir, { ...code, variables });
    // The question is what the code said, so its defaults count.
    const then = { ...code, configuration, variables, inputsComplete: true };
    // Doubting one document can uncover another, which is built from it.
    for (let answers = stateFor(configuration, code.configuration, state); ;) {
      const evaluation = await evaluateCode(then, answers);
      const fewer = withoutReworded(answers, evaluation, now);
      if (fewer.instances.size === answers.instances.size) return { configuration, evaluation };
      answers = fewer;
    }
  } catch (error) {
    if (isUserError(error)) return undefined;
    throw error;
  }
}
