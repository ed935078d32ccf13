import type { Body } from "../../code/hcl/syntax/nodes";
import { parseFile } from "../../code/hcl/syntax/parse";
import { readBlob } from "../../git/blobs";
import type { FileChange } from "../../git/history";

interface Version {
  id?: string;
  text: string;
  /** The lines at which a top-level block or attribute starts, as offsets. */
  starts: number[];
}

/** Follows files back through their versions, and parses only the top-level blocks that each commit edited. */
export class Edits {
  private readonly versions = new Map<string, Version>();

  constructor(private readonly gitDir: string) {}

  /** The edited part on each side. Undefined if one cannot be read, or is not valid by itself. */
  of(change: FileChange): { newer: Body; older: Body } | undefined {
    try {
      return this.parse(change);
    } catch {
      return undefined;
    }
  }

  private parse(change: FileChange): { newer: Body; older: Body } {
    const { path } = change;
    const known = this.versions.get(path);
    const { text: newer, starts } =
      known && known.id === change.newer ? known : { text: this.read(change.newer), starts: [] };
    const older = this.read(change.older);
    const most = Math.min(newer.length, older.length);
    const head = longest(most, (from, to) => newer.slice(from, to) === older.slice(from, to));
    const fromEnd = (text: string, from: number, to: number) => text.slice(text.length - to, text.length - from);
    const tail = longest(most - head, (from, to) => fromEnd(newer, from, to) === fromEnd(older, from, to));

    const before = starts.filter((start) => start <= head);
    // The line break before each of these is on both sides too.
    const after = starts.filter((start) => start > newer.length - tail);
    const [start, end, shift] = [before.pop() ?? 0, after[0] ?? newer.length, older.length - newer.length];
    const [is, was] = [parseFile(path, newer.slice(start, end)), parseFile(path, older.slice(start, end + shift))];
    const inside = [...was.attributes.values(), ...was.blocks]
      .map((item) => start + item.start)
      .filter((offset) => older[offset - 1] === "\n")
      .sort((a, b) => a - b);
    const moved = after.map((offset) => offset + shift);
    this.versions.set(path, { id: change.older, text: older, starts: before.concat(inside, moved) });
    return { newer: is, older: was };
  }

  private read(id: string | undefined): string {
    return id ? readBlob(this.gitDir, id).toString() : "";
  }
}

/** The length, up to `most`, over which two texts agree. */
function longest(most: number, agree: (from: number, to: number) => boolean): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (agree(low, middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
