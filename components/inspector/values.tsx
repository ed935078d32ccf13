import clsx from "clsx";
import { Lock, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Json } from "@/lib/base/json";
import { describeEntry } from "@/lib/report/entries";
import type { FieldChange } from "@/lib/report/types";

function pretty(value: Json): string {
  if (Array.isArray(value) && value.length > 0) return value.map((entry) => `• ${describeEntry(entry)}`).join("\n");
  if (typeof value !== "string") return JSON.stringify(value, null, 2);
  if (!/^\s*[{[]/.test(value)) return value || '""';
  try {
    const document = JSON.parse(value) as { Statement?: Json };
    return document.Statement ? pretty([document.Statement].flat()) : JSON.stringify(document, null, 2);
  } catch {
    return value;
  }
}

export function Value({ value, sensitive }: { value: Json; sensitive?: boolean }): ReactNode {
  if (value === null) return <span className="text-muted italic">not set</span>;
  if (sensitive)
    return (
      <span className="inline-flex items-center gap-1.5 text-muted">
        <Lock /> Hidden
      </span>
    );
  const text = pretty(value);
  const long = text.length > 40 || Array.isArray(value);
  return (
    <pre
      tabIndex={long ? 0 : undefined}
      className={clsx(
        "font-mono whitespace-pre-wrap wrap-anywhere",
        long ? "max-h-36 overflow-y-auto text-xs print:max-h-none" : "font-medium",
      )}
    >
      {text}
    </pre>
  );
}

function Entries({ sign, label, items }: { sign: string; label: string; items?: Json[] }): ReactNode {
  return items?.map((item, index) => (
    <li
      key={index}
      className={clsx(
        "tinted flex flex-wrap gap-x-2 px-3 py-1.5 font-mono text-xs",
        sign === "+" ? "text-amber" : "text-red",
      )}
    >
      <span className="shrink-0 font-sans font-medium">
        {sign} {label}
      </span>
      <span className="min-w-0 text-ink wrap-anywhere">{describeEntry(item)}</span>
    </li>
  ));
}

/** Code | State | Live, with the ones that differ from the code marked. */
export function Values({ change }: { change: FieldChange }): ReactNode {
  const { declared, state, live, cause, sensitive, added, removed } = change;
  const columns = [
    {
      title: "Code",
      value: declared,
      note: change.declaredUnknown ? "from the state" : change.unset ? "left unset" : undefined,
      differs: false,
    },
    { title: "State", value: state, differs: cause !== "cloud" },
    { title: "Live", value: live, differs: true },
  ];
  return (
    <div className="overflow-hidden rounded-lg border">
      <dl className="grid max-sm:divide-y sm:grid-cols-3 sm:divide-x">
        {columns.map(({ title, value, note, differs }) => (
          <div
            key={title}
            data-testid={`value-${title.toLowerCase()}`}
            className={clsx("min-w-0 px-3 py-2.5", differs ? "tinted text-amber" : "text-muted")}
          >
            <dt className="mb-1 text-xs font-medium">
              {title}
              {note && <span className="font-normal"> · {note}</span>}
            </dt>
            <dd className="text-ink">
              <Value value={value} sensitive={sensitive} />
            </dd>
          </div>
        ))}
      </dl>
      {(added?.length || removed?.length) && !sensitive ? (
        <ul className="divide-y border-t">
          <Entries sign="+" label="Only in the cloud" items={added} />
          <Entries sign="−" label="Only in the code" items={removed} />
        </ul>
      ) : null}
      {change.forcesReplacement && (
        <p className="tinted flex items-start gap-2 border-t px-3 py-2 text-red">
          <TriangleAlert className="mt-0.5" />
          <span className="text-ink">
            This forces a replacement: an apply would destroy the resource and create it again.
          </span>
        </p>
      )}
    </div>
  );
}
