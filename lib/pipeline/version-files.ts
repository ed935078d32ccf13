import { posix } from "node:path";
import { isUserError } from "../base/user-error";
import { readUtf8 } from "../git/source-tree";
import type { AuditContext } from "./audit-context";
import type { Tool } from "./model";
import type { Place } from "./types";

export interface VersionFile extends Place {
  tool: Tool;
  version: string;
}

const FILES: [name: string, tool: Tool, line: RegExp][] = [
  [".terraform-version", "terraform", /^([^#\s]+)/],
  [".opentofu-version", "tofu", /^([^#\s]+)/],
  [".tool-versions", "terraform", /^terraform\s+([^#\s]+)/],
  [".tool-versions", "tofu", /^opentofu\s+([^#\s]+)/],
];

/** Of each kind, the one that a version manager would find from this folder. */
export function versionFilesFor(audit: AuditContext, dir: string): VersionFile[] {
  return FILES.flatMap(([name, tool, pattern]) => {
    for (let folder = dir; !folder.startsWith(".."); folder = posix.join(folder, "..")) {
      const file = posix.join(folder, name);
      const versions = textOf(audit, file)
        .split("\n")
        .map((line) => pattern.exec(line.trim())?.[1]);
      const index = versions.findIndex(Boolean);
      if (index >= 0) return [{ file, line: index + 1, tool, version: versions[index]!.slice(0, 60) }];
    }
    return [];
  });
}

function textOf(audit: AuditContext, file: string): string {
  try {
    return readUtf8(audit.tree, file) ?? "";
  } catch (error) {
    if (!isUserError(error)) throw error;
    audit.fail(file, error.message);
    return "";
  }
}
