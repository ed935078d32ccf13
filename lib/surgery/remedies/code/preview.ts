import { structuredPatch, type StructuredPatchHunk } from "diff";
import { redactCredentials } from "../../../secrets/redact-text";
import type { Excerpt } from "../../plan/schema";

export interface FileVersions {
  file: string;
  before: string;
  after: string;
  /** The same with their secrets redacted, line for line. */
  shownBefore: string;
  shownAfter: string;
}

const CONTEXT_LINES = 3;

export function excerptsOf(versions: FileVersions): Excerpt[] {
  const cut = (text: string, start: number, count: number) =>
    text
      .split(/\r?\n/)
      .slice(start - 1, start - 1 + count)
      .join("\n");
  return hunksOf(versions, CONTEXT_LINES).map((hunk) => ({
    file: versions.file,
    language: versions.file.endsWith(".json") ? "json" : "hcl",
    line: hunk.newStart,
    before: cut(versions.shownBefore, hunk.oldStart, hunk.oldLines),
    after: cut(versions.shownAfter, hunk.newStart, hunk.newLines),
  }));
}

/** A patch for `git apply`. Its context shrinks until it holds nothing redacted, so that it both applies and is safe. */
export function patchOf(files: FileVersions[]): string {
  let note = "";
  const sections = files.map((versions) => {
    const { file, before } = versions;
    const [from, to] = ["a", "b"].map((side) =>
      /["\\\t\n]/.test(file) ? JSON.stringify(`${side}/${file}`) : `${side}/${file}`,
    );
    const header = `diff --git ${from} ${to}\n${before ? `--- ${from}` : "new file mode 100644\n--- /dev/null"}\n+++ ${to}\n`;
    for (let context = CONTEXT_LINES; ; context--) {
      const hunks = hunksOf(versions, context);
      const shown = hunks.map((hunk) => redacted(hunk, versions));
      const isIntact = shown.every((lines, index) => lines.join() === hunks[index]!.lines.join());
      if (!isIntact && context > 0) continue;
      if (!isIntact)
        note = "A changed line also holds a secret, which is redacted here. Use the branch, not this patch.\n\n";
      else if (context === 0)
        note ||= 'The lines around the change may hold secrets. Use "git apply --unidiff-zero".\n\n';
      return header + hunks.map((hunk, index) => `${rangeOf(hunk)}\n${shown[index]!.join("\n")}\n`).join("");
    }
  });
  return note + sections.join("");
}

function hunksOf({ file, before, after }: FileVersions, context: number): StructuredPatchHunk[] {
  return structuredPatch(file, file, before, after, undefined, undefined, { context }).hunks;
}

function redacted(
  { lines, oldStart, newStart }: StructuredPatchHunk,
  { shownBefore, shownAfter }: FileVersions,
): string[] {
  const [before, after] = [shownBefore.split("\n"), shownAfter.split("\n")];
  let [oldAt, newAt] = [oldStart - 1, newStart - 1];
  return lines.map((line) => {
    const sign = line[0]!;
    if (sign === "\\") return line;
    if (sign === " ") newAt++;
    const shown = sign + ((sign === "+" ? after[newAt++] : before[oldAt++]) ?? "");
    // A variable file's comments are hidden, but a patch cannot apply without the one beside the changed value.
    const code = shown.replace(/# \(hidden\)\r?$/, "");
    return sign !== " " && code !== shown && line.startsWith(code) ? redactCredentials(line) : shown;
  });
}

/** An empty side is numbered by the line before it. */
function rangeOf({ oldStart, oldLines, newStart, newLines }: StructuredPatchHunk): string {
  return `@@ -${oldLines ? oldStart : oldStart - 1},${oldLines} +${newLines ? newStart : newStart - 1},${newLines} @@`;
}
