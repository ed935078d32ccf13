import { decodeText } from "../../../base/text";
import { UserError } from "../../../base/user-error";
import { loadConfiguration } from "../../../code/load";
import { readText, withFiles, type SourceTree } from "../../../git/source-tree";
import { submoduleAt } from "../../../git/submodules";
import type { StackCode } from "../../../stack/types";
import type { CodeOperation, Splice } from "../../plan/schema";

/** Edits to the files of a commit, held in memory. Each step gives a new value, so that a trial can be dropped. */
export class CodeChange {
  private constructor(
    private readonly code: StackCode,
    private readonly committed: SourceTree,
    /** The committed text of each file that is touched; empty for a new one. */
    readonly originals: Record<string, string> = {},
    readonly splices: Record<string, Splice[]> = {},
  ) {}

  static async open(code: StackCode | undefined): Promise<CodeChange> {
    const { repository, commit } = code?.configuration.tree ?? {};
    if (!code || !repository || !commit) {
      throw new UserError("This makes a commit, so the stack's code must be in a git repository with at least one.");
    }
    return new CodeChange(code, await repository.tree(commit));
  }

  get before(): SourceTree {
    return withFiles(
      this.code.configuration.tree,
      Object.fromEntries(Object.entries(this.originals).filter(([, text]) => text)),
    );
  }

  get after(): SourceTree {
    return withFiles(
      this.code.configuration.tree,
      Object.fromEntries(Object.keys(this.originals).map((file) => [file, this.text(file)])),
    );
  }

  text(file: string): string {
    return applySplices(this.originals[file] ?? "", this.splices[file] ?? []);
  }

  /** Whether the working folder's copy differs from the commit's, which is the one that is edited. */
  isUncommitted(file: string): boolean {
    return readText(this.code.configuration.tree, file) !== readText(this.committed, file);
  }

  touching(file: string): CodeChange {
    this.refuseSubmodule(file);
    const bytes = this.committed.read(file);
    if (!bytes) throw new UserError(`${file} is not committed, so a branch cannot change it.`);
    // Refuses a file whose accents an edit would damage.
    decodeText(bytes, file);
    return new CodeChange(this.code, this.committed, { ...this.originals, [file]: bytes.toString() }, this.splices);
  }

  writing(file: string, text: string): CodeChange {
    this.refuseSubmodule(file);
    const splices = { ...this.splices, [file]: [...(this.splices[file] ?? []), spliceBetween(this.text(file), text)] };
    return new CodeChange(this.code, this.committed, { [file]: "", ...this.originals }, splices);
  }

  private refuseSubmodule(file: string): void {
    const submodule = submoduleAt(this.code.configuration.tree, file);
    if (submodule)
      throw new UserError(`${file} is in the git submodule ${submodule.path}, which is another repository.`);
  }

  /** Root defaults are trusted here: an edited one disagrees with the state on purpose. */
  async load(tree: SourceTree): Promise<StackCode> {
    if (this.code.untrusted) return this.code.untrusted.load(tree);
    const configuration = await loadConfiguration(tree, this.code.configuration.dir, this.code);
    return { ...this.code, configuration, inputsComplete: true };
  }

  operation(planId: string, name: string, message: string): CodeOperation {
    const slug = name
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .slice(0, 50)
      .replace(/^-|-$/g, "");
    return {
      type: "code",
      commit: this.committed.commit!,
      branch: `suture/${slug}-${planId.slice(0, 8)}`,
      message: `${message}\n\nSuture-Surgery: ${planId}\n`,
      files: Object.entries(this.splices).map(([path, splices]) => ({ path, splices })),
    };
  }
}

export function applySplices(original: string, splices: Splice[]): string {
  return splices.reduce((text, splice) => text.slice(0, splice.start) + splice.text + text.slice(splice.end), original);
}

/** The smallest, so that a plan carries none of the text around it; it never cuts a surrogate pair. */
function spliceBetween(before: string, after: string): Splice {
  const isLowSurrogate = (at: number) => /[\uDC00-\uDFFF]/.test(after[at] ?? "");
  const shortest = Math.min(before.length, after.length);
  let start = 0;
  let kept = 0;
  while (start < shortest && before[start] === after[start]) start++;
  if (isLowSurrogate(start)) start--;
  while (kept < shortest - start && before.at(-1 - kept) === after.at(-1 - kept)) kept++;
  if (isLowSurrogate(after.length - kept)) kept--;
  return { start, end: before.length - kept, text: after.slice(start, after.length - kept) };
}
