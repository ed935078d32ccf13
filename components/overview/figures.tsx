import clsx from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { TONES } from "../ui/badge";
import { formatCount, formatDuration, plural } from "../ui/format";
import { SEVERITY_TONES } from "../ui/status";
import { LINKS } from "./links";

type Part = [text: string, href: string, tone?: string];

function Figure({
  label,
  value,
  href,
  alarming,
  parts,
}: {
  label: string;
  value: string;
  href: string;
  alarming?: boolean;
  parts: Part[];
}): ReactNode {
  return (
    <div className="rounded-lg border bg-surface p-4 shadow-xs">
      <Link href={href} prefetch={false} className="group block">
        <span className="block text-muted group-hover:text-ink">{label}</span>
        <span className={clsx("my-0.5 block text-3xl font-semibold tracking-tight", alarming && "text-red")}>
          {value}
        </span>
      </Link>
      <p className="flex flex-wrap gap-x-2.5 text-xs">
        {parts.map(([text, to, tone = "text-muted"]) => (
          <Link key={text} href={to} prefetch={false} className={clsx("py-1 hover:underline", tone)}>
            {text}
          </Link>
        ))}
      </p>
    </div>
  );
}

export function Figures({
  overview: { open, bySeverity, coverage, timeToResolve, stacks },
}: {
  overview: OutputOf<"overview">;
}): ReactNode {
  const resolved = LINKS.resolved(timeToResolve.since);
  const troubles = (
    Object.entries({ overdue: "overdue", partial: "partly read", never: "not scanned" }) as [
      keyof typeof stacks,
      string,
    ][]
  )
    .filter(([health]) => stacks[health] > 0)
    .map(([health, text]): Part => [`${stacks[health]} ${text}`, LINKS.health(health), TONES.amber]);
  const { audits, inventories } = stacks;
  const inPart: Part[] = coverage.inPart > 0 ? [[`${formatCount(coverage.inPart)} only in part`, LINKS.inPart]] : [];
  const others: Part[] = [];
  if (audits > 0) others.push([plural(audits, "audit"), LINKS.audits]);
  if (inventories > 0) others.push([plural(inventories, "inventory", "inventories"), LINKS.inventories]);
  return (
    <div className="grid grid-cols-2 gap-4 lg:grid-cols-4">
      <Figure
        label="Open findings"
        value={formatCount(open)}
        href={LINKS.open}
        parts={bySeverity
          .filter((part) => part.open > 0)
          .map(({ severity, open }) => [
            `${formatCount(open)} ${severity}`,
            LINKS.severity(severity),
            TONES[SEVERITY_TONES[severity]],
          ])}
      />
      <Figure
        label="Checked"
        // Rounded down, so that 100% means all. What is in sync only in part does not count.
        value={
          coverage.total > 0 ? `${Math.floor((100 * (coverage.checked - coverage.inPart)) / coverage.total)}%` : "–"
        }
        href={LINKS.resources}
        parts={[
          [plural(coverage.total, "resource"), LINKS.resources],
          ...inPart,
          [`${formatCount(coverage.total - coverage.checked)} unchecked`, LINKS.unchecked],
        ]}
      />
      <Figure
        label="Median time to resolve"
        value={timeToResolve.medianSeconds === null ? "–" : formatDuration(timeToResolve.medianSeconds)}
        href={resolved}
        parts={[[`${formatCount(timeToResolve.resolved)} resolved in 30 days`, resolved]]}
      />
      <Figure
        label="Failed scans"
        value={formatCount(stacks.failed)}
        alarming={stacks.failed > 0}
        href={LINKS.health("failed")}
        parts={[[`of ${plural(stacks.total - audits - inventories, "stack")}`, LINKS.stacks], ...others, ...troubles]}
      />
    </div>
  );
}
