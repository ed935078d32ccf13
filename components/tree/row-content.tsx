import clsx from "clsx";
import { Box, ChevronRight, Cloud, CornerDownRight, Layers } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "../ui/badge";
import { Spinner } from "../ui/button";
import { formatCount } from "../ui/format";
import { Counts, StatusIcon } from "../ui/status";
import type { Row } from "./rows";

const ICONS = { account: Cloud, stack: Layers, module: Box };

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
        <span className="truncate font-mono text-xs text-amber">{row.field}</span>
      </>
    );
  }
  const { node, expanded } = row;
  if (node.level === "resource") {
    return (
      <>
        <span className="w-2 shrink-0" />
        <StatusIcon status={node.status} />
        <span title={node.label} className="truncate font-mono text-xs">
          {node.label}
        </span>
      </>
    );
  }
  const Icon = ICONS[node.level];
  return (
    <>
      <ChevronRight className={clsx("-mr-0.5 text-muted transition-transform", expanded && "rotate-90")} />
      <Icon className="text-muted" />
      <span
        title={node.label}
        className={clsx("min-w-0 flex-1 truncate", node.level === "module" ? "font-mono text-xs" : "font-medium")}
      >
        {node.label}
      </span>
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
      <Counts counts={node.counts} />
    </>
  );
}
