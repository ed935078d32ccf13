/** Pairs a state with a root that no `backend` block ties it to, and with its variable files. Only ever a suggestion. */
import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { jsonAt } from "../../base/json";
import { describeLocation, type StateLocation } from "../../backends/location";
import { isUserError } from "../../base/user-error";
import { withPlainValues } from "../../code/hcl/eval/values/state-value";
import { declaredIn } from "../../code/hcl/presence";
import type { Configuration, Evaluation, RootModule } from "../../code/hcl/types";
import { loadConfiguration } from "../../code/load";
import type { SourceTree } from "../../git/source-tree";
import type { State } from "../../terraform/state";
import type { Pair } from "./by-backend";
import { VariableFiles, wordsOf } from "./variable-files";

export interface Suggestion {
  root?: string;
  varFiles: string[];
  /** Plain sentences, for the person who confirms it. */
  evidence: string[];
}

const MIN_SHARE = 0.5;
const MAX_FILES_TRIED = 20;

export class PairSuggester {
  private readonly loaded = new Map<string, Promise<Configuration | undefined>>();
  private readonly files: VariableFiles;
  /** The roots whose own block names no state that we found. */
  private readonly unclaimed: string[];

  constructor(
    private readonly tree: SourceTree,
    private readonly roots: RootModule[],
    pairs: Pair[],
    paths: string[],
  ) {
    const claimed = new Set(pairs.flatMap(({ root }) => root ?? []));
    this.unclaimed = roots.filter(({ dir, error }) => !error && !claimed.has(dir)).map(({ dir }) => dir);
    this.files = new VariableFiles(
      tree,
      paths,
      roots.map(({ dir }) => dir),
    );
  }

  async suggest(pair: Pair, state: State | undefined): Promise<Suggestion> {
    const { root, evidence } = await this.chooseRoot(pair, state);
    const configuration = root === undefined ? undefined : await this.load(root);
    if (!configuration || !state) return { root, varFiles: [], evidence };

    const score = (files: string[]) => agreement(configuration, files, pair.location.workspace, state);
    let varFiles = this.files.namedLike(configuration, nameOf(pair.location));
    if (varFiles.length > 0) evidence.push("The variable files are named like the state.");
    else {
      varFiles = await bestByValues(this.files.beneath(configuration).slice(0, MAX_FILES_TRIED), score);
      if (varFiles.length > 0) evidence.push("Of the folder's variable files, this one fits the state best.");
    }
    const { same, compared } = await score(varFiles);
    if (compared > 0) evidence.push(`${same} of ${compared} known values equal the state's.`);
    return { root, varFiles, evidence };
  }

  private async chooseRoot({ location, root, candidates }: Pair, state?: State): Promise<Omit<Suggestion, "varFiles">> {
    const working =
      location.type === "hcp" &&
      location.workingDirectory &&
      posix.join(location.workingDirectory, ".").replace(/^\/|\/$/g, "");
    if (working && this.roots.some(({ dir }) => dir === working)) {
      return { root: working, evidence: ["It is the workspace's working directory."] };
    }
    if (root !== undefined) return { root, evidence: ["Its backend block names this state."] };

    const managed = [...(state?.instances.values() ?? [])].filter(({ mode }) => mode === "managed");
    const blocks = [...new Set<string>(managed.map(({ block }) => block))];
    const words = new Set(wordsOf(nameOf(location)));
    const ranked = [];
    for (const dir of blocks.length === 0 ? [] : candidates.length > 0 ? candidates : this.unclaimed) {
      const declared = (await this.load(dir))?.blocks ?? [];
      const exact = new Set(declared);
      const unloaded = declared.filter((name) => /(^|\.)module\.[^.]+$/.test(name));
      const found = blocks.filter(
        (block) => exact.has(block) || unloaded.some((name) => block.startsWith(`${name}.`)),
      ).length;
      const likeness = wordsOf(dir).filter((word) => words.has(word)).length;
      ranked.push({ dir, found, rank: [found, likeness, -declared.length] });
    }
    const compare = (a: number[], b: number[]) => a.map((part, at) => b[at]! - part).find(Boolean) ?? 0;
    const [best, next] = ranked.sort((a, b) => compare(a.rank, b.rank));
    if (!best || best.found < blocks.length * MIN_SHARE) return { evidence: [] };
    if (next && compare(best.rank, next.rank) === 0) {
      return { evidence: [`${best.dir} and ${next.dir} fit it equally well. Choose one.`] };
    }
    const rival = next?.found ? ` The next best, ${next.dir}, declares ${next.found}.` : "";
    return {
      root: best.dir,
      evidence: [`It declares ${best.found} of the state's ${blocks.length} resource blocks.${rival}`],
    };
  }

  private load(dir: string): Promise<Configuration | undefined> {
    if (!this.loaded.has(dir)) this.loaded.set(dir, loadConfiguration(this.tree, dir).catch(unlessUserError));
    return this.loaded.get(dir)!;
  }
}

interface Agreement {
  same: number;
  compared: number;
}

async function bestByValues(files: string[], score: (files: string[]) => Promise<Agreement>): Promise<string[]> {
  const tried = [];
  for (const choice of files.length > 0 ? [[], ...files.map((file) => [file])] : []) {
    const { same, compared } = await score(choice);
    tried.push({ choice, merit: same - (compared - same) });
  }
  const [best, next] = tried.sort((a, b) => b.merit - a.merit);
  return best && best.merit > next!.merit ? best.choice : [];
}

/** Counts plain values only, since the state may order a collection differently. */
async function agreement(
  configuration: Configuration,
  files: string[],
  workspace: string,
  state: State,
): Promise<Agreement> {
  const variables = files.map((path) => ({ kind: "file" as const, path }));
  const instances = [...state.instances.values()];
  const evaluation: Evaluation | undefined = await configuration
    .evaluate({ workspace, variables, state: instances, inputsComplete: true })
    .catch(unlessUserError);
  const result = { same: 0, compared: 0 };
  for (const { address, attributes } of instances.map(withPlainValues)) {
    const presence = evaluation?.find(address);
    const resource = declaredIn(presence);
    for (const name of resource?.keys([]).keys ?? []) {
      const [declared, actual] = [resource!.get([name]), jsonAt(attributes, [name])];
      if (declared.status !== "known" || actual == null || Array.isArray(actual)) continue;
      result.compared++;
      const isPlain = typeof actual !== "object";
      if (isPlain ? String(declared.value) === String(actual) : isDeepStrictEqual(declared.value, actual))
        result.same++;
    }
  }
  return result;
}

/** Without the bucket or host, which all of a backend's states share. */
function nameOf(location: StateLocation): string {
  const parts = describeLocation(location)
    .replace(/^\w+:\/\/[^/]*\//, "")
    .split("/");
  const own =
    location.type === "hcp"
      ? [location.name, ...(location.tags ?? [])]
      : location.type === "local"
        ? parts.slice(-3)
        : parts;
  return [...own, location.workspace].join("/");
}

function unlessUserError(error: unknown): undefined {
  if (!isUserError(error)) throw error;
}
