import { posix } from "node:path";
import pLimit from "p-limit";
import { getOrAdd } from "../base/maps";
import { isUserError } from "../base/user-error";
import { blameFile, type BlamedLine } from "../git/blame-file";
import type { ChangedFile, Repository } from "../git/repository";
import { git } from "../git/run";
import { readText, type SourceTree, type Submodule } from "../git/source-tree";
import { ownerOf } from "../git/submodules";
import { splitRemoteUrl } from "../git/web-url";
import type { SourceLocation } from "../report/types";
import { outlineOf, type OutlineEntry } from "./hcl/syntax/outline";
import { OutlineIndex } from "./hcl/syntax/outline-index";

/** `start`, an offset, says which value is meant when a line holds several. */
export interface Place {
  file: string;
  line: number;
  endLine?: number;
  start?: number;
}

type Blame = Pick<SourceLocation, "commit" | "blame">;

/** The files that may have held a value before a commit, the likeliest first. */
interface Candidates {
  before: SourceTree;
  after: SourceTree;
  changes: ChangedFile[];
}

const MAX_HOPS = 20;
const MAX_MOVE_CANDIDATES = 200;

/** Adds to each place the commit that set the value there. A block is blamed by its first line. */
export async function locateRanges(whole: SourceTree, places: Place[]): Promise<SourceLocation[]> {
  const limit = pLimit(4);
  const blamer = new Blamer();
  const blames = new Map<string, Promise<Blame>>();
  return Promise.all(
    places.map(async (place) => {
      const { file, line, endLine = line, start } = place;
      const { tree, submodule, ...inner } = ownerOf(whole, file);
      const key = `${file}:${line}:${endLine}:${start}`;
      if (!blames.has(key))
        blames.set(
          key,
          limit(() => blamer.blameValue(tree, { ...place, ...inner })),
        );
      return {
        file,
        line,
        ...(endLine > line && { endLine }),
        ...(await blames.get(key)!),
        ...(submodule && { submodule: describe(submodule) }),
      };
    }),
  );
}

/** The address is rebuilt from its host and path, which leaves out any credential. */
function describe({ path, url, tree }: Submodule): SourceLocation["submodule"] {
  const parts = splitRemoteUrl(url ?? "");
  return {
    path,
    ...(tree?.commit && { commit: tree.commit }),
    ...(parts && { url: `${parts.origin}/${parts.project}` }),
  };
}

/** Reads, blames and indexes each version of a file once, however many findings point into it. */
class Blamer {
  private readonly memos = new Map<SourceTree | Repository, Map<string, unknown>>();

  /**
   * Git's own -M and -C miss short lines, and credit a changed value to any older line that reads the same. So we ask
   * the syntax instead: when the blamed commit's parent already held this value, here or where it was moved from, that
   * commit only reformatted or moved it, and the search goes on from the parent.
   */
  async blameValue(tree: SourceTree, place: Place): Promise<Blame> {
    const { repository } = tree;
    if (!repository) return { commit: null, blame: "untracked" };
    let entry = this.outline(tree, place.file).entryAt(place);
    for (let hop = 0; ; hop++) {
      const lines = await this.once(tree, `blame ${place.file}`, () => blameFile(tree, place.file));
      const last = entry?.isBlock ? place.line : (place.endLine ?? place.line);
      const newest = lines && (await this.newestOf(repository, lines.slice(place.line - 1, last)));
      if (!newest) return { commit: null, blame: "uncommitted" };
      const { commit } = newest;
      if (commit && (await repository.shallowCommits()).has(commit)) return { commit, blame: "shallow" };

      const earlier = entry && hop < MAX_HOPS && (await this.findEarlier(repository, tree, newest, entry));
      if (!earlier) return commit ? { commit } : { commit: null, blame: "uncommitted" };
      ({ tree, entry } = earlier);
      place = { file: earlier.file, line: entry.line, endLine: entry.endLine };
    }
  }

  private async newestOf(repository: Repository, lines: BlamedLine[]): Promise<BlamedLine | undefined> {
    const commits = new Set(lines.map((line) => line.commit));
    if (commits.size <= 1 || commits.has(undefined)) return lines.find((line) => !line.commit) ?? lines[0];
    const args = ["rev-list", "--date-order", "-1", ...[...(commits as Set<string>)].sort(), "--"];
    const newest = await this.once(repository, args.join(), () => git(args, { gitDir: repository.gitDir }));
    return lines.find((line) => line.commit === newest.trim());
  }

  private async findEarlier(repository: Repository, tree: SourceTree, blamed: BlamedLine, entry: OutlineEntry) {
    const { commit, file } = blamed;
    const candidates = await this.once(commit ? repository : tree, `candidates ${commit} ${file}`, () =>
      candidatesFor(repository, tree, blamed),
    );
    if (!candidates) return undefined;
    const { before, after, changes } = candidates;
    for (const change of changes) {
      const old = this.outline(before, change.before!);
      const found = (match: OutlineEntry) => ({ tree: before, file: change.before!, entry: match });
      const inPlace = change.after === file && old.atPath(entry.path);
      if (inPlace) return inPlace.meaning() === entry.meaning() ? found(inPlace) : undefined;

      const alike = old.alike(entry);
      if (alike.length === 0) continue;
      const moved = this.once(before, `moved ${commit} ${change.before} ${alike[0]!.start} ${entry.name}`, () => {
        const remaining = change.after ? this.outline(after, change.after) : undefined;
        return new OutlineIndex(alike.filter(({ path }) => !remaining?.atPath(path)));
      });
      const match = moved.atPath(entry.path) ?? moved.entries[0];
      if (match) return found(match);
    }
    return undefined;
  }

  private outline(tree: SourceTree, file: string): OutlineIndex {
    return this.once(tree, `outline ${file}`, () => new OutlineIndex(entriesOf(tree, file)));
  }

  private once<T>(owner: SourceTree | Repository, key: string, compute: () => T): T {
    const memo = getOrAdd(this.memos, owner, () => new Map());
    return getOrAdd(memo, key, compute) as T;
  }
}

async function candidatesFor(
  repository: Repository,
  tree: SourceTree,
  blamed: BlamedLine,
): Promise<Candidates | undefined> {
  const { commit, file } = blamed;
  const changed: ChangedFile[] = commit ? await repository.changedFiles(commit) : [{ before: file, after: file }];
  const changes = changed
    .filter(({ before }) => before && posix.extname(before) === posix.extname(file))
    .sort((a, b) => Number(b.after === file) - Number(a.after === file))
    .slice(0, MAX_MOVE_CANDIDATES);
  if (changes.length === 0) return undefined;
  const before = await repository.tree(commit ? `${commit}^` : tree.commit);
  await before.preload(changes.map((change) => change.before!));
  return { before, after: commit ? await repository.tree(commit) : tree, changes };
}

/** Empty for a file that is not valid HCL, which leaves git's answer as it is. */
function entriesOf(tree: SourceTree, file: string): OutlineEntry[] {
  if (!/\.(tf|tofu|tfvars|hcl)(\.json)?$/.test(file)) return [];
  try {
    return outlineOf(file, readText(tree, file) ?? "");
  } catch (error) {
    if (isUserError(error)) return [];
    throw error;
  }
}
