/** Evaluates a stack's code as a branch has it. The branch is not trusted, so it gets no more than the base uses. */
import { posix } from "node:path";
import { UserError } from "../base/user-error";
import { isCodeFile } from "../code/hcl/config/module";
import type { Configuration, EvaluateOptions, Evaluation, ModuleFetcher } from "../code/hcl/types";
import { loadConfiguration } from "../code/load";
import { parseModuleSource } from "../code/modules/source";
import { UNIT_FILE } from "../code/terragrunt/paths";
import { readText, type SourceTree } from "../git/source-tree";
import type { StackCode } from "../stack/types";
import type { State } from "../terraform/state";
import { secretsOf } from "../terraform/state-secrets";
import { type Branch, NOT_FETCHED } from "./branch";
import { withReads } from "./reads";
import { inputsForBranch, outputsForBranch, stateForBranch } from "./withhold";

export interface BranchCode {
  configuration: Configuration;
  evaluation: Evaluation;
  /** The base's code with the same inputs, so that the two differ only by what the branch changes. */
  baseline: Evaluation;
  /** All that the branch was given. */
  inputs: Omit<StackCode, "configuration">;
}

export function definesRoot(name: string): boolean {
  return isCodeFile(name) || name === UNIT_FILE;
}

export function holdsCode(tree: SourceTree, dir: string): boolean {
  return tree.list(dir).some(({ name }) => definesRoot(name));
}

/** Where the branch has a root's code, following a move of its folder. Undefined when it has none. */
export function folderOnBranch({ merged, renamed }: Branch, dir: string): string | undefined {
  if (holdsCode(merged, dir)) return dir;
  const moved = [...renamed].filter(([from]) => posix.dirname(from) === dir && definesRoot(posix.basename(from)));
  const folders = new Set(moved.map(([, to]) => posix.dirname(to)));
  return folders.size === 1 ? [...folders].find((folder) => holdsCode(merged, folder)) : undefined;
}

export async function evaluateBranch(
  branch: Pick<Branch, "merged" | "renamed">,
  dir: string,
  { code, state, evaluation }: { code: StackCode; state: State; evaluation: Evaluation },
): Promise<BranchCode> {
  const used = await usedBy(code);
  const secrets = secretsOf(state);
  const { variables, doubted } = inputsForBranch({
    variables: code.variables ?? [],
    declared: code.configuration.variables,
    environment: used.environment,
    evaluation,
    secrets,
  });
  const options: EvaluateOptions = {
    workspace: code.workspace,
    variables,
    doubted,
    state: stateForBranch(state, secrets),
    async dependencyOutputs(unit) {
      const outputs = used.dependencies.has(unit) ? await code.dependencyOutputs?.(unit) : undefined;
      return outputs && outputsForBranch(outputs, secrets);
    },
  };
  const fetchModule: ModuleFetcher = async (source, version) => {
    if (!code.fetchModule || !used.modules.has(addressOf(source))) throw new UserError(NOT_FETCHED, "forbidden");
    return code.fetchModule(source, version);
  };
  const moved = variables.map((source) =>
    source.kind === "file" ? { ...source, path: branch.renamed.get(source.path) ?? source.path } : source,
  );
  const configuration = await loadConfiguration(branch.merged, dir, { variables: moved, fetchModule });
  return {
    configuration,
    evaluation: await configuration.evaluate({ ...options, variables: moved }),
    baseline: await code.configuration.evaluate(options),
    inputs: { ...options, variables: moved, fetchModule },
  };
}

/** Loads the base's code again, and notes what it reaches for. All of that is cached by then. */
async function usedBy(code: StackCode): Promise<Record<"modules" | "dependencies" | "environment", Set<string>>> {
  const [modules, dependencies] = [new Set<string>(), new Set<string>()];
  const { tree, reads } = withReads(code.configuration.tree);
  const { variables, fetchModule, workspace } = code;
  const configuration = await loadConfiguration(tree, code.configuration.dir, {
    variables,
    fetchModule: fetchModule && ((source, version) => (modules.add(addressOf(source)), fetchModule(source, version))),
  });
  if (configuration.kind === "terraform") return { modules, dependencies, environment: new Set() };
  await configuration.evaluate({
    variables,
    workspace,
    dependencyOutputs: async (unit) => void dependencies.add(unit),
  });
  return { modules, dependencies, environment: environmentNamesIn(code.configuration.tree, [...reads.paths]) };
}

function environmentNamesIn(tree: SourceTree, paths: string[]): Set<string> {
  const texts = paths.filter((path) => path.endsWith(".hcl")).map((path) => readText(tree, path) ?? "");
  return new Set(texts.flatMap((text) => [...text.matchAll(/\bget_env\(\s*"(\w+)"/g)].map(([, name]) => name!)));
}

/** A branch may ask for another version of a module, since that reaches no new host, repository or folder. */
function addressOf(text: string): string {
  const source = parseModuleSource(text);
  if (source.kind === "git") return JSON.stringify([source.url, source.subdir]);
  return source.kind === "registry" ? JSON.stringify([source.host, source.name, source.subdir]) : text;
}
