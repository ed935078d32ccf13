"use client";

import { ListChecks, Printer } from "lucide-react";
import { usePathname, useRouter } from "next/navigation";
import { type ReactNode, useMemo } from "react";
import { type Digest, FINDING_STATES, marksOf } from "@/lib/report/digest";
import { type DigestPage, RESOURCES_A_PAGE } from "@/lib/report/digest-page";
import { childrenOf, type Placed, placeResources } from "@/lib/report/digest-tree";
import { useUrlState } from "../data/use-url-state";
import { MarkBadges } from "../findings/mark-badges";
import { chosenChange, Inspector, ResourceHeading } from "../inspector/inspector";
import { stackTitle } from "../stacks/stack-title";
import { DriftTree } from "../tree/drift-tree";
import { TREE_PAGE } from "../tree/rows";
import { Split } from "../tree/split";
import { useSelection } from "../tree/use-selection";
import { Button } from "../ui/button";
import { formatCount, plural } from "../ui/format";
import { Logo } from "../ui/logo";
import { PageHeader } from "../ui/page";
import { Empty, Notice } from "../ui/states";
import { Pager } from "../ui/table";
import { ExactTime } from "../ui/time";
import { ExportMenu } from "./export-menu";
import { PrintedReport } from "./printed-report";

function describeTotals(totals: DigestPage["totals"]): string {
  const states = FINDING_STATES.filter((state) => state === "open" || totals[state] > 0).map((state) =>
    state === "open" ? plural(totals.open, "open finding") : `${formatCount(totals[state])} ${state}`,
  );
  return [
    ...states,
    ...(totals.unchecked ? [`${formatCount(totals.unchecked)} not checked`] : []),
    ...(totals.inPart ? [`${formatCount(totals.inPart)} in sync only in part`] : []),
  ].join(", ");
}

function Caveats({ digest }: { digest: Digest }): ReactNode {
  const stacks = digest.stacks.filter(({ warning, notChecked }) => warning || notChecked?.length);
  if (stacks.length === 0) return null;
  return (
    <Notice tone="amber" title="Not everything was checked">
      <ul tabIndex={0} className="max-h-36 overflow-y-auto print:max-h-none">
        {stacks.flatMap((stack) =>
          [stack.warning ?? [], stack.notChecked ?? []].flat().map((caveat, index) => (
            <li key={`${stack.name} ${index}`}>
              <span className="text-muted">{stackTitle(stack)}:</span> {caveat}
            </li>
          )),
        )}
      </ul>
    </Notice>
  );
}

function Detail({ placed: { stack, parts }, field }: { placed: Placed; field: string | null }): ReactNode {
  const resource = parts.find(({ changes }) => changes.some((change) => change.field === field)) ?? parts[0];
  const shownField = chosenChange(resource, field)?.field ?? "";
  const mark = marksOf(resource).find((candidate) => candidate.field === shownField);
  const { files } = resource.earlier ?? stack;
  const context = (
    <>
      {mark && <MarkBadges mark={mark} />}
      <span>{stackTitle(stack)}</span>
    </>
  );
  return (
    <>
      <ResourceHeading resource={resource} context={context} />
      {mark?.state === "resolved" && (
        <Notice tone="green" title="Resolved">
          A later scan found this fixed. Below is how it looked before.
        </Notice>
      )}
      <Inspector inspection={{ resource, files, commits: stack.commits, diffs: [] }} />
    </>
  );
}

export function SharedReport({ digest, offset, totals, expiresAt }: DigestPage & { expiresAt: string }): ReactNode {
  const [router, path] = [useRouter(), usePathname()];
  const placed = useMemo(() => placeResources(digest), [digest]);
  const [chosen, select] = useSelection();
  // An empty `resource` means that the visitor went back to the tree; with none at all, the worst thing is shown.
  const [search] = useUrlState();
  const first = placed[0]?.parts[0].status === "in-sync" || search.has("resource") ? undefined : placed[0];
  const selection = chosen ?? first?.path;
  const shown =
    selection && placed.find(({ path }) => path.stackId === selection.stackId && path.key === selection.key);

  const counted = describeTotals(totals);

  return (
    <main className="mx-auto flex max-w-[100rem] flex-col gap-4 p-4 md:px-8 md:py-6 lg:h-dvh lg:min-h-[44rem] print:block print:h-auto print:p-0">
      <Logo />
      <PageHeader
        title={digest.title}
        description={
          <>
            {counted === digest.title ? "A" : `${counted} · a`} snapshot from <ExactTime at={digest.createdAt} /> ·
            readable until <ExactTime at={expiresAt} />
          </>
        }
        actions={
          <span className="flex gap-2 print:hidden">
            <Button icon={<Printer />} onClick={() => print()}>
              {totals.resources > RESOURCES_A_PAGE ? "Print this page" : "Print"}
            </Button>
            <ExportMenu path={`${path}/export`} />
          </span>
        }
      />
      <Caveats digest={digest} />
      <div className="flex min-h-0 flex-1 flex-col print:hidden">
        <Split
          onBack={() => select({ key: "" })}
          tree={
            <>
              <DriftTree
                key={offset}
                source={[path, offset]}
                load={async (parent, from) => {
                  const nodes = childrenOf(placed, parent);
                  return { items: nodes.slice(from, from + TREE_PAGE), total: nodes.length };
                }}
                filtered={false}
                selection={selection}
                onSelect={select}
                empty={<Empty icon={<ListChecks />} title="This snapshot holds no resources" />}
              />
              <Pager
                offset={offset}
                total={totals.resources}
                size={RESOURCES_A_PAGE}
                onChange={(next) => router.push(`${path}?offset=${next}`)}
              />
            </>
          }
          detail={shown && <Detail placed={shown} field={search.get("field")} />}
        />
      </div>
      <div className="print:mt-5">
        {totals.resources > RESOURCES_A_PAGE && (
          <p className="mb-3 hidden print:block">
            Resources {formatCount(offset + 1)} to {formatCount(offset + placed.length)} of{" "}
            {formatCount(totals.resources)}. An export holds them all.
          </p>
        )}
        <PrintedReport digest={digest} />
      </div>
    </main>
  );
}
