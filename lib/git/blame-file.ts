import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { gitIfAble } from "./run";
import type { SourceTree } from "./source-tree";

export interface BlamedLine {
  /** Absent when the line is not committed. */
  commit?: string;
  /** The line's place in that commit. */
  file: string;
  line: number;
}

const blames = new LRUCache<string, Promise<BlamedLine[] | undefined>>({ max: 1000 });

/** Git's blame of every line, ignoring whitespace and line ends. Undefined for a file that git does not track. */
export async function blameFile(tree: SourceTree, file: string): Promise<BlamedLine[] | undefined> {
  const { repository, commit, folder } = tree;
  const input = folder && tree.read(file);
  if (!repository || !commit || (folder && !input)) return undefined;
  // Deepening a shallow clone changes the answer for the same commit.
  const cuts = [...(await repository.shallowCommits())];
  const key = [repository.gitDir, commit, file, input && createHash("sha1").update(input).digest("hex"), cuts].join();
  let blame = blames.get(key);
  if (!blame) {
    const args = ["blame", "--porcelain", "-w", "--no-textconv", "--no-ignore-revs-file"];
    const output = input
      ? gitIfAble([...args, "--contents", "-", "--", file], { cwd: folder, input })
      : gitIfAble([...args, commit, "--", file], { gitDir: repository.gitDir });
    blames.set(key, (blame = output.then((text) => (text === undefined ? undefined : parsePorcelain(text)))));
    blame.catch(() => blames.delete(key));
  }
  return blame;
}

function parsePorcelain(output: string): BlamedLine[] {
  const lines: BlamedLine[] = [];
  const fileOf = new Map<string, string>();
  let sha = "";
  for (const row of output.split("\n")) {
    const header = /^([\da-f]{40,64}) (\d+) \d+/.exec(row);
    if (header) {
      sha = header[1]!;
      lines.push({ commit: /^0+$/.test(sha) ? undefined : sha, file: fileOf.get(sha) ?? "", line: Number(header[2]) });
    } else if (row.startsWith("filename ")) fileOf.set(sha, (lines.at(-1)!.file = row.slice("filename ".length)));
  }
  return lines;
}
