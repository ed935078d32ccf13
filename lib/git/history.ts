/** What each first-parent commit changed, from one git process. */
import { gitFields } from "./run";

export interface FileChange {
  path: string;
  /** The object on each side. Absent where the file does not exist. */
  older?: string;
  newer?: string;
  /** A symlink or a submodule, on either side. */
  isLink: boolean;
}

export interface HistoryStep {
  commit: string;
  /** From this commit to the one before it in the list, its child. Empty for the first. */
  changes: FileChange[];
}

const FORMAT = ["--format=%H", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-color", "--no-relative"];

/** From `sha` itself to the oldest commit. Git ends when the caller stops reading. */
export async function* walkHistory(gitDir: string, sha: string): AsyncGenerator<HistoryStep> {
  const args = ["log", "--first-parent", "-m", "--ignore-submodules=none", ...FORMAT, "--end-of-options", sha, "--"];
  let changes: FileChange[] = [];
  let header: string | undefined;
  for await (const fields of gitFields(args, gitDir)) {
    for (const field of fields) {
      if (header) {
        const [olderMode, newerMode, ...ids] = header.split(" ", 4);
        const [older, newer] = ids.map((id) => (/^0+$/.test(id) ? undefined : id));
        changes.push({ path: field, older, newer, isLink: /1[26]0000/.test(`${olderMode} ${newerMode}`) });
        header = undefined;
      } else if (field.includes(":")) header = field;
      else if (field.trim()) {
        yield { commit: field.trim(), changes };
        changes = [];
      }
    }
  }
}
