import type { ReactNode } from "react";
import { actorText } from "@/lib/report/actor";
import { comparedInPartOf, type Digest, type DigestEntry, entriesOf, uncheckedOf } from "@/lib/report/digest";
import { excerptFor } from "@/lib/report/inspection";
import { MarkBadges } from "../findings/mark-badges";
import { sentenceFor } from "../inspector/sentence";
import { Values } from "../inspector/values";
import { StatusBadge } from "../ui/status";

function PrintedSource({ entry: { stack, files, location } }: { entry: DigestEntry }): ReactNode {
  if (!location) return null;
  const excerpt = excerptFor(files, location);
  const commit = stack.commits[location.commit ?? ""];
  return (
    <div className="rounded-lg border px-3 py-2 text-xs">
      <p className="mb-1 text-muted">
        {location.file}:{location.line}
        {commit && ` · line last changed in ${commit.sha.slice(0, 7)}, “${commit.subject}”, by ${commit.author}`}
      </p>
      {excerpt?.text.split("\n").map((text, index) => (
        <pre
          key={index}
          className={`whitespace-pre-wrap ${excerpt.firstLine + index === location.line ? "font-bold" : "text-muted"}`}
        >
          {String(excerpt.firstLine + index).padStart(4)}
          {excerpt.firstLine + index === location.line ? " ▶ " : "   "}
          {text}
        </pre>
      ))}
    </div>
  );
}

function ChangedBy({ entry: { change, resource } }: { entry: DigestEntry }): ReactNode {
  const { actor } = change ?? resource;
  return (
    actor && (
      <p className="text-muted">
        {resource.status === "unmanaged" ? "Made" : "Changed"} {actorText(actor)}
      </p>
    )
  );
}

/** Paper has no tree to click, so it gets every finding in full. */
export function PrintedReport({ digest }: { digest: Digest }): ReactNode {
  return (
    <div data-testid="printed-report" className="hidden print:block">
      {entriesOf(digest).map((entry, index) => (
        <article key={index} className="mb-5 flex break-inside-avoid flex-col gap-2 border-t pt-4">
          <h2 className="font-mono font-semibold wrap-anywhere">{entry.address}</h2>
          <p className="flex gap-2 text-muted">
            <StatusBadge status={entry.resource.status} />
            <MarkBadges mark={entry} />
            {entry.stack.name}
          </p>
          <p>{sentenceFor(entry.resource, entry.change)}</p>
          {entry.change && <Values change={entry.change} />}
          <ChangedBy entry={entry} />
          <PrintedSource entry={entry} />
        </article>
      ))}
      {uncheckedOf(digest).map(({ resource }, index) => (
        <p key={index} className="text-xs">
          <code>{resource.address}</code> was not checked: {resource.reason}
        </p>
      ))}
      {comparedInPartOf(digest).map(({ resource, gaps }, index) => (
        <p key={index} className="text-xs">
          <code>{resource.address}</code> was compared only in part. {gaps}
        </p>
      ))}
    </div>
  );
}
