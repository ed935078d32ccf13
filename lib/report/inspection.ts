import type { CommitInfo, Evidence, ResourceResult, SourceLocation, TrailStep } from "./types";

/** Consecutive lines of a redacted file: all of them in the dashboard, a few in a shared link. */
export interface Excerpt {
  file: string;
  firstLine: number;
  text: string;
}

/** All that a screen needs to show one resource beside its code. */
export interface Inspection {
  resource: ResourceResult;
  files: Excerpt[];
  diffs: Evidence["diffs"];
  commits: Record<string, CommitInfo>;
  /** The evaluated commit, and where its repository can be browsed. */
  commit?: string;
  repositoryUrl?: string;
}

export function hasLocation(step: TrailStep): step is TrailStep & SourceLocation {
  return step.file !== undefined && step.line !== undefined;
}

export function locationsOf(resource: ResourceResult): SourceLocation[] {
  const changes = [...resource.changes, ...(resource.ignored ?? [])];
  const ofChanges = changes.flatMap((change) => [
    change.source,
    change.origin,
    ...(change.origins ?? []),
    ...(change.trail ?? []).filter(hasLocation),
  ]);
  const ofBlock = ofChanges.some(Boolean) ? [] : [resource.source];
  return [...ofChanges, ...ofBlock].filter((location) => location !== undefined);
}

const CONTEXT_LINES = 2;
const MAX_SPAN_LINES = 20;

/** Only the lines that these locations name, with a little around them. */
export function excerptsAt(locations: SourceLocation[], wholeFiles: Excerpt[]): Excerpt[] {
  const lines = new Map(wholeFiles.map(({ file, text }) => [file, text.split(/\r?\n/)]));
  const excerpts = new Map<string, Excerpt>();
  for (const { file, line, endLine = line } of locations) {
    const firstLine = Math.max(1, line - CONTEXT_LINES);
    const text = lines
      .get(file)
      ?.slice(firstLine - 1, Math.min(endLine, line + MAX_SPAN_LINES) + CONTEXT_LINES)
      .join("\n");
    if (text !== undefined) excerpts.set(`${file}:${line}:${endLine}`, { file, firstLine, text });
  }
  return [...excerpts.values()];
}

/** Of the excerpts that hold the line, the one that starts nearest above it with its context intact. */
export function excerptFor(
  files: Excerpt[],
  { file, line }: Pick<SourceLocation, "file" | "line">,
): Excerpt | undefined {
  return files
    .filter((excerpt) => excerpt.file === file && excerpt.firstLine <= Math.max(1, line - CONTEXT_LINES))
    .sort((a, b) => b.firstLine - a.firstLine)
    .find((excerpt) => line < excerpt.firstLine + excerpt.text.split("\n").length);
}
