import { getOrAdd } from "../../../base/maps";
import type { OutlineEntry } from "./outline";

/** Finds a file's entries without going through all of them. Each index is built on first use. */
export class OutlineIndex {
  private readonly indexes = new Map<string, Map<string | number, OutlineEntry[]>>();
  private byStart?: OutlineEntry[];

  constructor(readonly entries: OutlineEntry[]) {}

  /** The innermost entry around an offset; without one, the outermost that starts on the line. */
  entryAt({ line, start }: { line: number; start?: number }): OutlineEntry | undefined {
    if (start === undefined) return this.by("line", (entry) => entry.line, line)[0];
    const sorted = (this.byStart ??= this.entries.toSorted((a, b) => a.start - b.start));
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (sorted[middle]!.start <= start) low = middle + 1;
      else high = middle;
    }
    while (low > 0 && sorted[low - 1]!.end <= start) low--;
    return sorted[low - 1];
  }

  atPath(path: string): OutlineEntry | undefined {
    return this.by("path", (entry) => entry.path, path)[0];
  }

  /** Those with the same name and meaning as an entry of another file. */
  alike(other: OutlineEntry): OutlineEntry[] {
    const keyOf = (entry: OutlineEntry) => `${entry.name}\0${entry.meaning()}`;
    return this.by("meaning", keyOf, keyOf(other));
  }

  private by(name: string, keyOf: (entry: OutlineEntry) => string | number, wanted: string | number): OutlineEntry[] {
    let index = this.indexes.get(name);
    if (!index) {
      this.indexes.set(name, (index = new Map()));
      for (const entry of this.entries) {
        const key = keyOf(entry);
        getOrAdd(index, key, () => []).push(entry);
      }
    }
    return index.get(wanted) ?? [];
  }
}
