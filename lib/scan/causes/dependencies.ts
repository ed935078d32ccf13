/**
 * What an evaluated commit's answers depend on. An older commit that differs in none of it gives the same answers, or
 * does not load. Whatever is in doubt counts as a difference.
 */
import { posix } from "node:path";
import { codeFilesIn, isCodeFile } from "../../code/hcl/config/module";
import { isWithin } from "../../code/hcl/eval/expressions/host";
import type { Configuration } from "../../code/hcl/types";
import type { FileChange } from "../../git/history";
import type { SourceTree } from "../../git/source-tree";
import type { Edits } from "./edits";
import { Names } from "./names";

const AUTOMATIC_VARIABLES = /^(terraform|.*\.auto)\.tfvars(\.json)?$/;

interface Inside {
  names: Names;
  /** Files of code and variables, in which only the text of `names` matters. */
  files: Set<string>;
  /** One file of each module's folder, without which it might hold no code. */
  anchors: Set<string | undefined>;
}

export class Dependencies {
  /** Evaluate this tree, which notes each path that is asked about. */
  readonly tree: SourceTree;
  bytesRead = 0;
  private readonly asked = new Set<string>();
  private readonly listed = new Set<string>();
  /** The folders above those paths. */
  private readonly folders = new Set<string>();
  /** Modules' folders. They are listed only to find code and variable files. */
  private dirs = new Set<string>();
  /** The files that functions read, and the folders that they listed. */
  private data: string[] = [];
  private inside?: Inside;

  constructor(tree: SourceTree) {
    const note = (into: Set<string>, given: string): string => {
      for (const path of tree.stepsTo!(given)) {
        into.add(path);
        for (let dir = path; !this.folders.has((dir = posix.dirname(dir)));) this.folders.add(dir);
      }
      return given;
    };
    this.tree = {
      ...tree,
      realPath: (path) => tree.realPath(note(this.asked, path)),
      list: (dir) => tree.list(note(this.listed, dir)),
      read: (path) => {
        const bytes = tree.read(note(this.asked, path));
        this.bytesRead += bytes?.length ?? 0;
        return bytes;
      },
    };
    if (tree.submodules?.length) this.asked.add(".gitmodules");
  }

  /** For a commit that has no stack in `dir`. */
  awaitCodeIn(dir: string): void {
    this.dirs.add(dir);
  }

  /** Once the questions are answered, narrows files of code and variables to what the `consulted` names depend on. */
  narrow({ sources, kind }: Configuration, consulted: Iterable<string>, variableFiles: string[]): void {
    // Terragrunt reads variable files in ways of its own, and generates a file or not by what exists.
    const [dirs, inputs] = kind === "terraform" ? [sources.dirs, variableFiles] : [[], []];
    this.dirs = new Set(dirs);
    this.data = [...sources.data];
    const names = new Names(sources.files, consulted);
    if (!names.isComplete) return;
    const paths = [...sources.files.flatMap(({ file }) => (file.outside ? [] : file.path)), ...inputs];
    this.inside = {
      names,
      files: new Set(paths.filter((path) => /\.(tf|tofu|tfvars)$/.test(path))),
      anchors: new Set([...this.dirs].map((dir) => this.tree.realPath(codeFilesIn(this.tree, dir)[0]!))),
    };
  }

  /** Whether `isChangedBy` would read the file's versions. */
  looksInside({ path, older, newer, isLink }: FileChange): boolean {
    if (!this.inside || isLink) return false;
    // A `.tofu` file that comes or goes hides or shows another, so it is not among these.
    const isPlain = /\.(tf|tfvars)$/.test(path) && this.isOfModule(path);
    if (older && newer) return (isPlain || this.inside.files.has(path)) && !this.data.includes(path);
    return isPlain && !this.inside.anchors.has(path) && !this.isListedData(path);
  }

  isChangedBy(change: FileChange, edits: Edits): boolean {
    const { path, older, newer, isLink } = change;
    if (isLink && this.folders.has(path)) return true;
    if (!this.looksInside(change)) return this.isAffected(path, !!older && !!newer && !isLink);
    const parts = edits.of(change);
    return !parts || this.inside!.names.textIn(parts.newer) !== this.inside!.names.textIn(parts.older);
  }

  private isAffected(path: string, isEdit: boolean): boolean {
    if (this.asked.has(path) || this.listed.has(path)) return true;
    if (isEdit) return false;
    if (this.isOfModule(path) || this.isListedData(path)) return true;
    // A folder comes and goes with its files. That of a module stays for as long as it has code.
    for (let dir = path; dir !== ".";) {
      dir = posix.dirname(dir);
      if (!this.dirs.has(dir) && (this.listed.has(dir) || (dir !== "." && this.asked.has(dir)))) return true;
    }
    return false;
  }

  private isOfModule(path: string): boolean {
    const name = posix.basename(path);
    return this.dirs.has(posix.dirname(path)) && (isCodeFile(name) || AUTOMATIC_VARIABLES.test(name));
  }

  private isListedData(path: string): boolean {
    return this.data.some((read) => isWithin(read, path));
  }
}
