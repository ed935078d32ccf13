import { posix } from "node:path";
import { isUserError } from "../../base/user-error";
import { parseTreeFile } from "../../code/hcl/config/module";
import { isWithin } from "../../code/hcl/eval/expressions/host";
import { automaticVariableFiles } from "../../code/hcl/eval/variables/inputs";
import type { Configuration } from "../../code/hcl/types";
import type { SourceTree } from "../../git/source-tree";

/** Words that tell no environment from another. */
const FILLER =
  /^(terraform|tf|tfvars|tfstate|json|auto|vars?|variables|values|envs?|environments?|config|workspaces?|common|shared|global|defaults?)$/;
const SYNONYMS = new Map(
  Object.entries({ production: "prod", prd: "prod", staging: "stage", stg: "stage", development: "dev" }),
);

export function wordsOf(name: string): string[] {
  const words = name.toLowerCase().split(/[^\p{L}\p{N}]+/u);
  return [...new Set(words.filter((word) => word && !FILLER.test(word)).map((word) => SYNONYMS.get(word) ?? word))];
}

/** The variable files of a repository, as candidates for a stack. */
export class VariableFiles {
  private readonly paths: string[];

  constructor(
    private readonly tree: SourceTree,
    paths: string[],
    private readonly roots: string[],
  ) {
    this.paths = paths.filter(
      (path) => /\.tfvars(\.json)?$/.test(path) && !/example|sample/i.test(posix.basename(path)),
    );
  }

  /** Those whose every word is in the state's name or the root's folder. The most general comes first. */
  namedLike(configuration: Configuration, stateName: string): string[] {
    const [ofState, ofRoot] = [wordsOf(stateName), wordsOf(configuration.dir)];
    const fitting = this.usable(configuration).filter((path) =>
      wordsOf(path).every((word) => ofState.includes(word) || ofRoot.includes(word)),
    );
    const isSpecific = (path: string) => wordsOf(path).some((word) => ofState.includes(word) && !ofRoot.includes(word));
    const isElsewhere = (path: string) =>
      !isWithin(configuration.dir, path) && wordsOf(path).some((word) => ofState.includes(word));
    return fitting.some((path) => isSpecific(path) || isElsewhere(path))
      ? fitting.sort((a, b) => wordsOf(a).length - wordsOf(b).length)
      : [];
  }

  beneath(configuration: Configuration): string[] {
    return this.usable(configuration).filter((path) => isWithin(configuration.dir, path));
  }

  /** Not read anyway, not another root's, and setting at least one of this root's variables. */
  private usable({ dir, variables, kind }: Configuration): string[] {
    if (kind === "terragrunt") return [];
    const automatic = automaticVariableFiles(this.tree, dir);
    const isAnothers = (path: string) => this.roots.some((root) => !isWithin(root, dir) && isWithin(root, path));
    return this.paths.filter((path) => !automatic.includes(path) && !isAnothers(path) && this.sets(path, variables));
  }

  private sets(path: string, variables: string[]): boolean {
    try {
      const { attributes } = parseTreeFile(this.tree, path);
      return variables.some((name) => attributes.has(name));
    } catch (error) {
      if (isUserError(error)) return false;
      throw error;
    }
  }
}
