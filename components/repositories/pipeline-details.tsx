import type { ReactNode } from "react";
import { VERSION_SOURCES } from "@/lib/pipeline/catalog";
import type { NotChecked, VersionRow } from "@/lib/pipeline/types";
import { Badge } from "../ui/badge";
import { Card } from "../ui/page";
import { Table } from "../ui/table";

function Where({ file, line }: { file?: string; line?: number }): ReactNode {
  return (
    file && (
      <span className="block font-mono text-xs text-muted wrap-anywhere">
        {file}:{line}
      </span>
    )
  );
}

export function VersionsCard({ versions }: { versions: VersionRow[] }): ReactNode {
  return (
    <Card flush title="Versions" description="Every place that decides which Terraform runs.">
      <Table
        stacked
        rows={versions}
        rowKey={(row) => JSON.stringify(row)}
        empty={<p className="p-4 text-muted">The repository names no version.</p>}
        columns={[
          { head: "Source", className: "whitespace-nowrap text-muted", cell: ({ source }) => VERSION_SOURCES[source] },
          {
            head: "For",
            className: "wrap-anywhere",
            cell: (row) => (
              <>
                {row.name}
                <Where {...row} />
              </>
            ),
          },
          {
            head: "Version",
            className: "whitespace-nowrap",
            cell: ({ version, source }) =>
              version ? (
                <code className="text-xs">{version}</code>
              ) : (
                <Badge>{source === "required" ? "None" : "Unknown"}</Badge>
              ),
          },
        ]}
      />
    </Card>
  );
}

export function NotCheckedCard({ entries }: { entries: NotChecked[] }): ReactNode {
  return (
    <Card flush title="Not checked" description="What could not be followed. None of it counts as passed.">
      {entries.length === 0 && <p className="p-4 text-muted">Everything was followed.</p>}
      <ul className="divide-y">
        {entries.map((entry, index) => (
          <li key={index} className="px-4 py-2.5 wrap-anywhere">
            {entry.message} {entry.rule && <Badge>{entry.rule}</Badge>}
            <Where {...entry} />
          </li>
        ))}
      </ul>
    </Card>
  );
}
