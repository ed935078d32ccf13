import { posix } from "node:path";
import pLimit from "p-limit";
import { isUserError } from "../base/user-error";
import { blameFile, type BlamedLine } from "../git/blame-file";
import type { ChangedFile, Repository } from "../git/repository";
import { git } from "../git/run";
import { readText, type SourceTree } from "../git/source-tree";
import type { SourceLocation } from "../report/types";
import { entryAt, outlineOf, type OutlineEntry } from "./hcl/syntax/outline";

/** `start`, an offset, says which value is meant when a line holds several. */
export interface Place {
  file: string;
  line: number;
  endLine?: number;
  start?: number;
}

type Blame = Pick<SourceLocation, "commit" | "blame">;

const MAX_HOPS = 20;
const MAX_MOVE_CANDIDATES = 200;

/** Adds to each place the commit that set the value there. A block is blamed by its first line. */
export async function locateRanges(tree: SourceTree, places: Place[]): Promise<SourceLocation[]> {
  const limit = pLimit(4);
  const blames = new Map<string, Promise<Blame>>();
  return Promise.all(
    places.map(async (place) => {
      const { file, line, endLine = line, start } = place;
      const key = `${file}:${line}:${endLine}:${start}`;
      if (!blames.has(key)) blames.set(key, limit(blameValue, tree.pinnedTree?.(file) ?? tree, place));
      return { file, line, ...(endLine > line && { endLine }), ...(await blames.get(key)!) };
    }),
  );
}

/**
 * Git's own -M and -C miss short lines, and credit a changed value to any older line that reads the same. So we ask
 * the syntax instead: when the blamed commit's parent already held this value, here or where it was moved from, that
 * commit only reformatted or moved it, and the search goes on from the parent.
 */
async function blameValue(tree: SourceTree, place: Place): Promise<Blame> {
  const { repository } = tree;
  if (!repository) return { commit: null, blame: "untracked" };
  let entry = entryAt(outline(tree, place.file), place);
  for (let hop = 0; ; hop++) {
    const lines = await blameFile(tree, place.file);
    const last = entry?.isBlock ? place.line : (place.endLine ?? place.line);
    const newest = lines && (await newestOf(repository, lines.slice(place.line - 1, last)));
    if (!newest) return { commit: null, blame: "uncommitted" };
    const { commit } = newest;
    if (commit && (await repository.shallowCommits()).has(commit)) return { commit, blame: "shallow" };

    const earlier = entry && hop < MAX_HOPS && (await findEarlier(repository, tree, newest, entry));
    if (!earlier) return commit ? { commit } : { commit: null, blame: "uncommitted" };
    ({ tree, entry } = earlier);
    place = { file: earlier.file, line: entry.line, endLine: entry.endLine };
  }
}

async function newestOf(repository: Repository, lines: BlamedLine[]): Promise<BlamedLine | undefined> {
  const commits = new Set(lines.map((line) => line.commit));
  if (commits.size <= 1 || commits.has(undefined)) return lines.find((line) => !line.commit) ?? lines[0];
  const args = ["rev-list", "--date-order", "-1", ...(commits as Set<string>), "--"];
  const newest = (await git(args, { gitDir: repository.gitDir })).trim();
  return lines.find((line) => line.commit === newest);
}

async function findEarlier(repository: Repository, tree: SourceTree, blamed: BlamedLine, entry: OutlineEntry) {
  const { commit, file } = blamed;
  const changed: ChangedFile[] = commit ? await repository.changedFiles(commit) : [{ before: file, after: file }];
  const candidates = changed
    .filter(({ before }) => before && posix.extname(before) === posix.extname(file))
    .sort((a, b) => Number(b.after === file) - Number(a.after === file))
    .slice(0, MAX_MOVE_CANDIDATES);
  if (candidates.length === 0) return undefined;
  const before = await repository.tree(commit ? `${commit}^` : tree.commit);
  const after = commit ? await repository.tree(commit) : tree;
  await before.preload(candidates.map((change) => change.before!));

  for (const change of candidates) {
    const old = outline(before, change.before!);
    const found = (match: OutlineEntry) => ({ tree: before, file: change.before!, entry: match });
    const inPlace = change.after === file && old.find((other) => other.path === entry.path);
    if (inPlace) return inPlace.meaning() === entry.meaning() ? found(inPlace) : undefined;

    const alike = old.filter((other) => other.name === entry.name && other.meaning() === entry.meaning());
    const remaining = alike.length > 0 && change.after ? outline(after, change.after) : [];
    const moved = alike.filter((other) => !remaining.some(({ path }) => path === other.path));
    if (moved.length > 0) return found(moved.find((other) => other.path === entry.path) ?? moved[0]!);
  }
  return undefined;
}

/** Empty for a file that is not valid HCL, which leaves git's answer as it is. */
function outline(tree: SourceTree, file: string): OutlineEntry[] {
  if (!/\.(tf|tofu|tfvars|hcl)(\.json)?$/.test(file)) return [];
  try {
    return outlineOf(file, readText(tree, file) ?? "");
  } catch (error) {
    if (isUserError(error)) return [];
    throw error;
  }
}
