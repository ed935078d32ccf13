"use client";

import { ExternalLink, FileCode, GitCommitHorizontal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { commitUrl, lineUrl } from "@/lib/git/web-url";
import { excerptFor, type Inspection } from "@/lib/report/inspection";
import { HIDDEN, type SourceLocation } from "@/lib/report/types";
import { Code, Diff } from "../code";
import { Empty } from "../ui/states";
import { Segmented } from "../ui/tabs";
import { Time } from "../ui/time";

const BLAME_NOTES = {
  uncommitted: "This line has changes that are not committed.",
  untracked: "This file is not in git.",
  shallow: "The clone is shallow, so an older commit may have set this line.",
};

/** The repository that holds a line, and the file's path there. */
function repositoryOf({ file, submodule }: SourceLocation, { repositoryUrl, commit }: Inspection) {
  return submodule
    ? { ...submodule, file: file.slice(submodule.path.length + 1) }
    : { url: repositoryUrl, commit, file };
}

function Blame({ location, inspection }: { location: SourceLocation; inspection: Inspection }): ReactNode {
  const commit = inspection.commits[location.commit ?? ""];
  const repository = repositoryOf(location, inspection);
  const url = commit && repository.url && commitUrl(repository.url, commit.sha);
  if (!commit && !location.blame) return null;
  const sha = <span className="font-mono">{commit?.sha.slice(0, 7)}</span>;
  return (
    <div data-testid="commit" className="flex items-start gap-2 border-t bg-canvas px-3 py-2">
      <GitCommitHorizontal className="mt-0.5 text-muted" />
      <div className="min-w-0 wrap-anywhere">
        {commit && (
          <>
            <p className="font-medium">{commit.subject}</p>
            <p className="text-xs text-muted">
              Line last changed in{" "}
              {url ? (
                <a className="link" href={url} target="_blank" rel="noreferrer">
                  {sha}
                </a>
              ) : (
                sha
              )}{" "}
              by {commit.author} on {commit.date.slice(0, 10)}, <Time at={commit.date} />
            </p>
          </>
        )}
        {location.blame && <p className="text-xs text-amber">{BLAME_NOTES[location.blame]}</p>}
      </div>
    </div>
  );
}

/** A line in its file, with the commit that last changed it. */
export function SourceView({ location, inspection }: { location: SourceLocation; inspection: Inspection }): ReactNode {
  const [view, setView] = useState("file");
  const { file, line, endLine } = location;
  const excerpt = excerptFor(inspection.files, location);
  const diff = inspection.diffs.find((candidate) => candidate.commit === location.commit && candidate.file === file);
  const repository = repositoryOf(location, inspection);
  const url = repository.url && repository.commit && lineUrl(repository.url, repository.commit, repository.file, line);
  const lines = excerpt?.text.split("\n").length ?? 0;
  return (
    <div className="overflow-hidden rounded-lg border">
      <div className="flex min-h-11 flex-wrap items-center gap-2 border-b bg-canvas px-3 py-1">
        <FileCode className="text-muted" />
        <span data-testid="source-location" className="min-w-0 flex-1 basis-56 font-mono text-xs wrap-anywhere">
          {file}:{line}
        </span>
        {url && (
          <a
            href={url}
            target="_blank"
            rel="noreferrer"
            aria-label="Open this line in the repository"
            className="text-muted hover:text-ink"
          >
            <ExternalLink />
          </a>
        )}
        {diff && (
          <Segmented
            label="View"
            value={view}
            onChange={setView}
            options={[
              ["file", "File"],
              ["diff", "Commit diff"],
            ]}
          />
        )}
      </div>
      {excerpt ? (
        <div style={{ height: Math.min(320, Math.max(diff ? 200 : 100, lines * 20 + 28)) }}>
          {diff && view === "diff" ? (
            <Diff key={diff.commit + file} {...diff} />
          ) : (
            <Code {...excerpt} line={line} endLine={endLine} />
          )}
        </div>
      ) : (
        <Empty icon={<FileCode />} title="This file's text is not kept">
          The scan that read it has been pruned, or the file could not be shown safely.
        </Empty>
      )}
      {excerpt?.text.includes(HIDDEN) && (
        <p className="border-t px-3 py-1.5 text-xs text-muted">Values that could be secret read {HIDDEN}.</p>
      )}
      <Blame location={location} inspection={inspection} />
    </div>
  );
}
