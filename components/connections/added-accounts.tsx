import type { ReactNode } from "react";
import { Badge } from "../ui/badge";
import { Table } from "../ui/table";

const TONES = { added: "green", corrected: "green", present: "gray", unreachable: "amber" } as const;
const LABELS = { added: "Added", corrected: "Corrected", present: "Already here", unreachable: "Added, not reached" };

interface Result {
  cloudId: string;
  name: string;
  outcome: keyof typeof LABELS;
  problem?: string;
}

export function AddedAccounts({ results, empty }: { results: Result[]; empty: string }): ReactNode {
  return (
    <Table
      rows={results}
      rowKey={({ cloudId }) => cloudId}
      empty={empty}
      columns={[
        {
          head: "Account",
          cell: ({ name, cloudId }) => (
            <>
              {name} <code className="block text-xs text-muted">{cloudId}</code>
            </>
          ),
        },
        {
          head: "Result",
          className: "wrap-anywhere",
          cell: ({ outcome, problem }) => (
            <>
              <Badge tone={TONES[outcome]}>{LABELS[outcome]}</Badge> {problem}
            </>
          ),
        },
      ]}
    />
  );
}
