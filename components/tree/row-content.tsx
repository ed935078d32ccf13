import clsx from "clsx";
import { Box, ChevronRight, CircleCheck, Cloud, CornerDownRight, Layers, ScanSearch, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { isResolved, type ResourceNode, worstOpen } from "@/lib/report/tree";
import { MarkBadge } from "../findings/mark-badges";
import { stackTitle } from "../stacks/stack-title";
import { Badge } from "../ui/badge";
import { Spinner } from "../ui/button";
import { formatCount } from "../ui/format";
import { Counts, SeverityBadge, StatusIcon } from "../ui/status";
import type { Row } from "./rows";

const ICONS = { account: Cloud, stack: Layers, module: Box };
const KIND_ICONS: Record<string, typeof Box> = { inventory: ScanSearch, pipeline: Workflow };

/** The worst of a resource's open findings. With none open, an ignored one says more than a resolved one. */
function ResourceBadge({ findings }: Pick<ResourceNode, "findings">): ReactNode {
  const worst = worstOpen(findings);
  const mark = findings.find(({ state }) => state === "ignored") ?? findings[0];
  return worst ? <SeverityBadge severity={worst} /> : mark && <MarkBadge mark={mark} />;
}

export function RowContent({ row }: { row: Row }): ReactNode {
  if (row.kind === "loading")
    return (
      <span className="ml-5 flex items-center gap-1.5 text-muted">
        <Spinner /> Loading
      </span>
    );
  if (row.kind === "more")
    return <span className="ml-5 text-accent">Show more ({formatCount(row.remaining)} left)</span>;
  if (row.kind === "field") {
    return (
      <>
        <CornerDownRight className="ml-3 text-muted" />
        <span
          className={clsx(
            "min-w-0 flex-1 truncate font-mono text-xs",
            row.mark?.state === "open" ? "text-amber" : "text-muted",
          )}
        >
          {row.field}
        </span>
        {row.mark && <MarkBadge mark={row.mark} />}
      </>
    );
  }
  const { node, expanded } = row;
  if (node.level === "resource") {
    return (
      <>
        <span className="w-2 shrink-0" />
        {isResolved(node.findings) ? (
          <CircleCheck role="img" aria-label="Resolved" className="text-green" />
        ) : (
          <StatusIcon status={node.inPart ? "in-part" : node.status} />
        )}
        <span title={node.label} className="min-w-0 flex-1 truncate font-mono text-xs">
          {node.label}
        </span>
        {!expanded && <ResourceBadge findings={node.findings} />}
      </>
    );
  }
  const Icon = KIND_ICONS[node.kind ?? ""] ?? ICONS[node.level];
  const label = stackTitle({ name: node.label, kind: node.kind });
  return (
    <>
      <ChevronRight className={clsx("-mr-0.5 text-muted transition-transform", expanded && "rotate-90")} />
      <Icon className="text-muted" />
      <span
        title={label}
        className={clsx("min-w-0 flex-1 truncate", node.level === "module" ? "font-mono text-xs" : "font-medium")}
      >
        {label}
      </span>
      {node.worst && (
        <span className={clsx("flex", node.failed > 0 && "max-sm:hidden")}>
          <SeverityBadge severity={node.worst} title="The worst open finding here" />
        </span>
      )}
      {node.failed > 0 ? (
        <Badge tone="red" title={node.problem}>
          {node.level === "stack" ? "Scan failed" : `${node.failed} failed`}
        </Badge>
      ) : (
        node.problem && (
          <Badge tone="amber" title={node.problem}>
            {Object.values(node.counts).some(Boolean) ? "Partly read" : "Not scanned"}
          </Badge>
        )
      )}
      <Counts counts={node.counts} inPart={node.inPart} />
    </>
  );
}
