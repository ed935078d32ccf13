/** Tells a change that a refresh has hidden from a commit that nobody has applied. */
import type { Evaluation } from "../../code/hcl/types";
import type { Dispute } from "../../drift/compare";
import { withFiles } from "../../git/source-tree";
import { treeAt } from "../../git/submodules";
import type { Cause } from "../../report/types";
import { evaluateCode } from "../../stack/evaluate";
import type { StackCode } from "../../stack/types";
import type { State } from "../../terraform/state";
import { notingNames } from "./consulted";
import { Dependencies } from "./dependencies";
import { evaluateAt, holdsCode, layoutBefore, layoutOf, variableFiles } from "./earlier-code";
import { stateFor } from "./earlier-state";
import { Edits } from "./edits";
import { historyWithFiles } from "./lookahead";

export interface Question extends Dispute {
  address: string;
  /** An earlier scan saw the declared value in the state. */
  seenApplied: boolean;
}

interface Context {
  code: StackCode;
  state: State;
  /** The commit of that earlier scan. */
  seenAt?: string;
  signal?: AbortSignal;
}

/** Commits that cannot have changed an open question's answer are not evaluated, and do not count. */
const MAX_EVALUATED = 200;

/** Sets each question's cause, walking first-parent commits from the newest until none is open. */
export async function settleCauses(questions: Question[], context: Context): Promise<void> {
  const open = new Set(questions);
  const doubtful = new Set<Question>();
  const isComplete = await walk(open, doubtful, context);
  for (const question of open) {
    const isProven = question.seenApplied || (isComplete && !doubtful.has(question));
    question.difference.cause = isProven ? "masked" : "undetermined";
  }
}

/** Takes from `open` what it settles, and says whether it saw the stack's whole history. */
async function walk(open: Set<Question>, doubtful: Set<Question>, context: Context): Promise<boolean> {
  const { code, state, seenAt, signal } = context;
  const { configuration } = code;
  const { tree } = configuration;
  const { repository, commit: head } = tree;
  if (!repository || !head) return false;
  const settle = (question: Question, cause: Cause): void => {
    question.difference.cause = cause;
    open.delete(question);
  };
  const remembered = [...open].filter(({ seenApplied }) => seenApplied);
  const remembers = seenAt && remembered.length > 0 && (await repository.find(seenAt));
  const beforeMemory = new Set(remembers ? await repository.firstParents(seenAt) : []);
  const now = await evaluateCode({ ...code, inputsComplete: true }, stateFor(configuration, configuration, state));
  const cuts = await repository.shallowCommits();
  const edits = new Edits(repository.gitDir);

  let layout = layoutOf(code, await treeAt(tree, head));
  let dependencies: Dependencies | undefined;
  let [evaluated, hasLoaded, isCut] = [0, false, false];
  for await (const { commit, changes } of historyWithFiles(repository.gitDir, head, () => dependencies)) {
    // What the code said before a scan saw it applied no longer explains anything.
    if (beforeMemory.has(commit))
      for (const question of remembered.splice(0)) if (open.has(question)) settle(question, "masked");
    if (open.size === 0) return false;
    signal?.throwIfAborted();
    isCut ||= cuts.has(commit);
    if (dependencies && !changes.some((change) => dependencies!.isChangedBy(change, edits))) continue;
    if (++evaluated > MAX_EVALUATED) return false;

    const older = await treeAt(tree, commit);
    const before = layoutBefore(layout, older, changes);
    if (!before) return false;
    layout = before;
    dependencies = new Dependencies(withFiles(older, layout.untracked));
    if (!holdsCode(older, layout.dir)) dependencies.awaitCodeIn(layout.dir);
    const earlier = await evaluateAt(dependencies.tree, layout, { code, state, now });
    if (!earlier) continue;

    hasLoaded = true;
    const names = new Set<string>();
    for (const question of open) {
      const consulted: string[] = [];
      const answer = ask(notingNames(earlier.evaluation, consulted), question);
      if (answer) settle(question, "unapplied");
      else for (const name of consulted) names.add(name);
      if (answer === undefined) doubtful.add(question);
    }
    if (open.size === 0) return false;
    dependencies.narrow(earlier.configuration, names, variableFiles(layout.variables));
  }
  return hasLoaded && !isCut;
}

function ask(earlier: Evaluation, question: Question): boolean | undefined {
  const presence = earlier.find(question.address);
  if (presence.status === "absent" || presence.status === "removed") return false;
  return presence.resource && question.asksForState(presence.resource, earlier);
}
