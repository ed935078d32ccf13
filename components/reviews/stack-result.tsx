import Link from "next/link";
import type { ReactNode } from "react";
import type { Json } from "@/lib/base/json";
import { describeEntry } from "@/lib/report/entries";
import { shortValue } from "@/lib/report/observations";
import { WHOLE_RESOURCE } from "@/lib/review/types";
import { consequenceOf, placeOf, subjectOf } from "@/lib/review/wording";
import type { LinkedItem, LinkedResult } from "@/lib/server/reviews/results";
import { Badge } from "../ui/badge";
import { Card } from "../ui/page";
import { Table } from "../ui/table";
import { Time } from "../ui/time";

type Row = LinkedItem & { isKept: boolean };

const VALUE = "font-mono text-xs wrap-anywhere";

function Subject({ item }: { item: Row }): ReactNode {
  const { findingId, actor } = item;
  return (
    <div className="wrap-anywhere">
      {findingId ? (
        <Link href={`/findings/${findingId}`} className="link font-mono text-xs">
          {subjectOf(item)}
        </Link>
      ) : (
        <span className="font-mono text-xs">{subjectOf(item)}</span>
      )}
      <p className="text-xs text-muted">
        {placeOf(item)}
        {actor && (
          <>
            {" · changed by "}
            {actor.name} <Time at={actor.time} />
          </>
        )}
      </p>
    </div>
  );
}

/** Of a set, only the entries that the other side lacks. */
function Value({ item, value, only }: { item: Row; value: Json; only?: Json[] }): ReactNode {
  if (!item.added?.length && !item.removed?.length) return <span className={VALUE}>{shortValue(value, 200)}</span>;
  if (!only?.length)
    return (
      <span className="text-muted">
        {(item.added?.length ?? 0) + (item.removed?.length ?? 0) > 1 ? "Without them" : "Without it"}
      </span>
    );
  return only.map((entry, at) => (
    <p key={at} className={VALUE}>
      {shortValue(describeEntry(entry), 200)}
    </p>
  ));
}

function AfterApply({ item }: { item: Row }): ReactNode {
  const [consequence] = consequenceOf(item);
  if (consequence) return consequence;
  return item.isKept ? (
    <span className="text-muted">The same</span>
  ) : (
    <Value item={item} value={item.declared} only={item.removed} />
  );
}

export function StackResult({ result }: { result: LinkedResult }): ReactNode {
  const { stackId, stackName, undoes, keeps, notChecked } = result;
  const rows = [...undoes, ...keeps].map((item, at): Row => ({ ...item, isKept: at >= undoes.length }));
  return (
    <Card
      flush
      title={
        <Link href={`/stacks/${stackId}`} className="wrap-anywhere hover:underline">
          {stackName}
        </Link>
      }
    >
      <Table
        stacked
        rows={rows}
        rowKey={(item) => `${item.isKept} ${subjectOf(item)}`}
        empty={notChecked.length === 0 && <p className="p-4 text-muted">An apply would undo no live change here.</p>}
        columns={[
          {
            head: "An apply",
            className: "sm:w-24",
            cell: ({ isKept }) => <Badge tone={isKept ? "green" : "red"}>{isKept ? "Keeps" : "Undoes"}</Badge>,
          },
          { head: "Live change", className: "sm:w-1/2", cell: (item) => <Subject item={item} /> },
          {
            head: "Live",
            cell: (item) =>
              item.field === WHOLE_RESOURCE ? "Deleted" : <Value item={item} value={item.live} only={item.added} />,
          },
          { head: "Afterwards", cell: (item) => <AfterApply item={item} /> },
        ]}
      />
      {notChecked.length > 0 && (
        <ul aria-label="Not checked" className={rows.length > 0 ? "divide-y border-t" : "divide-y"}>
          {notChecked.map((gap, at) => (
            <li key={at} className="flex items-start gap-3 px-4 py-2.5">
              <Badge tone={gap.failed ? "red" : "amber"}>{gap.failed ? "Failed" : "Not checked"}</Badge>
              <p className="min-w-0 wrap-anywhere">
                {gap.address && <code className="mr-2 text-xs">{subjectOf(gap)}</code>}
                {gap.reason}
              </p>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}
