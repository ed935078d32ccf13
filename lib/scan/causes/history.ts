/** Tells a change that a refresh has hidden from a commit that nobody has applied. */
import { posix } from "node:path";
import { isUserError } from "../../base/user-error";
import type { Evaluation } from "../../code/hcl/types";
import { loadConfiguration } from "../../code/load";
import type { Dispute } from "../../drift/compare";
import { readText, type SourceTree, withFiles } from "../../git/source-tree";
import { treeAt } from "../../git/submodules";
import type { Cause } from "../../report/types";
import { evaluateCode } from "../../stack/evaluate";
import type { StackCode } from "../../stack/types";
import type { State } from "../../terraform/state";
import { stateFor, withoutReworded } from "./earlier-state";

export interface Question extends Dispute {
  address: string;
  /** An earlier scan saw the declared value in the state. */
  seenApplied: boolean;
}

interface Context {
  code: StackCode;
  state: State;
  /** The commit of the scan that `seenApplied` comes from. */
  seenAt?: string;
  signal?: AbortSignal;
}

/** Sets each question's cause, walking first-parent commits from the newest until none is open. */
export async function settleCauses(questions: Question[], { code, state, seenAt, signal }: Context): Promise<void> {
  const open = new Set(questions);
  const doubtful = new Set<Question>();
  const settle = (question: Question, cause: Cause): void => {
    question.difference.cause = cause;
    open.delete(question);
  };

  const { tree, paths } = code.configuration;
  const { repository, commit: head } = tree;
  let isComplete = false;
  if (repository && head) {
    const watched = [...paths, ...variableFiles(code)];
    const history = await repository.firstParents(head, { paths: watched });
    isComplete = history.complete && history.commits.length > 0;
    const remembers = seenAt && questions.some(({ seenApplied }) => seenApplied) && (await repository.find(seenAt));
    const beforeMemory = new Set(remembers ? (await repository.firstParents(seenAt, { paths: watched })).commits : []);
    const untracked = untrackedInputs(code, await treeAt(tree, head));
    const { configuration } = code;
    const now = await evaluateCode({ ...code, inputsComplete: true }, stateFor(configuration, configuration, state));

    for (const commit of history.commits) {
      // What the code said before a scan saw it applied no longer explains anything.
      if (beforeMemory.has(commit)) for (const question of open) if (question.seenApplied) settle(question, "masked");
      if (open.size === 0) return;
      signal?.throwIfAborted();
      const earlier = await evaluateAt(withFiles(await treeAt(tree, commit), untracked), code, state, now);
      for (const question of open) {
        const answer = earlier && ask(earlier, question);
        if (answer) settle(question, "unapplied");
        else if (earlier && answer === undefined) doubtful.add(question);
      }
    }
  }
  for (const question of open) {
    settle(question, question.seenApplied || (isComplete && !doubtful.has(question)) ? "masked" : "undetermined");
  }
}

function ask(earlier: Evaluation, question: Question): boolean | undefined {
  const presence = earlier.find(question.address);
  if (presence.status === "absent" || presence.status === "removed") return false;
  return presence.resource && question.asksForState(presence.resource, earlier);
}

/** Undefined for a commit that does not load, which nobody can have applied. */
async function evaluateAt(
  tree: SourceTree,
  code: StackCode,
  state: State,
  now: Evaluation,
): Promise<Evaluation | undefined> {
  const variables = code.variables?.filter((source) => source.kind !== "file" || tree.realPath(source.path));
  try {
    const configuration = await loadConfiguration(tree, code.configuration.dir, { ...code, variables });
    // The question is what the code said, so its defaults count.
    const then = { ...code, configuration, variables, inputsComplete: true };
    // Doubting one document can uncover another, which is built from it.
    for (let answers = stateFor(configuration, code.configuration, state); ;) {
      const earlier = await evaluateCode(then, answers);
      const fewer = withoutReworded(answers, earlier, now);
      if (fewer.instances.size === answers.instances.size) return earlier;
      answers = fewer;
    }
  } catch (error) {
    if (isUserError(error)) return undefined;
    throw error;
  }
}

function variableFiles({ variables = [] }: StackCode): string[] {
  return variables.flatMap((source) => (source.kind === "file" ? [source.path] : []));
}

/** Variable files that git ignores have no history, so earlier commits are read with today's. */
function untrackedInputs(code: StackCode, committed: SourceTree): Record<string, string> {
  const { tree, dir } = code.configuration;
  const beside = tree.list(dir).map(({ name }) => posix.join(dir, name));
  const inputs = [...beside.filter((path) => /\.tfvars(\.json)?$/.test(path)), ...variableFiles(code)];
  return Object.fromEntries(
    inputs.filter((path) => !committed.realPath(path)).map((path) => [path, readText(tree, path) ?? ""]),
  );
}
