"use client";

import { ListChecks, Printer } from "lucide-react";
import { usePathname } from "next/navigation";
import { type ReactNode, useMemo } from "react";
import { type Digest, entriesOf, uncheckedOf } from "@/lib/report/digest";
import { useUrlState } from "../data/use-url-state";
import { Inspector, ResourceHeading } from "../inspector/inspector";
import { DriftTree } from "../tree/drift-tree";
import { TREE_PAGE } from "../tree/rows";
import { Split } from "../tree/split";
import { useSelection } from "../tree/use-selection";
import { Button } from "../ui/button";
import { formatUtc, plural } from "../ui/format";
import { Logo } from "../ui/logo";
import { PageHeader } from "../ui/page";
import { Empty, Notice } from "../ui/states";
import { childrenOf, placeResources } from "./digest-tree";
import { ExportMenu } from "./export-menu";
import { PrintedReport } from "./printed-report";

export function SharedReport({ digest, expiresAt }: { digest: Digest; expiresAt: string }): ReactNode {
  const placed = useMemo(() => placeResources(digest), [digest]);
  const [chosen, select] = useSelection();
  // An empty `resource` means that the visitor went back to the tree; with none at all, the worst thing is shown.
  const [search] = useUrlState();
  const first = placed[0]?.resource.status === "in-sync" || search.has("resource") ? undefined : placed[0];
  const selection = chosen ?? first?.path;
  const shown =
    selection && placed.find(({ path }) => path.stackId === selection.stackId && path.key === selection.key);
  const stack = shown && digest.stacks[Number(shown.path.stackId)];
  const unchecked = uncheckedOf(digest).length;

  return (
    <main className="mx-auto flex max-w-[100rem] flex-col gap-4 p-4 md:px-8 md:py-6 lg:h-dvh lg:min-h-[44rem] print:block print:h-auto print:p-0">
      <Logo />
      <PageHeader
        title={digest.title}
        description={`${plural(entriesOf(digest).length, "finding")}${unchecked ? `, ${unchecked} not checked` : ""} · a snapshot from ${formatUtc(digest.createdAt)} · readable until ${formatUtc(expiresAt)}`}
        actions={
          <span className="flex gap-2 print:hidden">
            <Button icon={<Printer />} onClick={() => print()}>
              Print
            </Button>
            <ExportMenu path={`${usePathname()}/export`} />
          </span>
        }
      />
      {digest.stacks.map(
        ({ name, warning }, index) =>
          warning && (
            <Notice key={index} tone="amber" title={name}>
              {warning}
            </Notice>
          ),
      )}
      <div className="flex min-h-0 flex-1 flex-col print:hidden">
        <Split
          onBack={() => select({ key: "" })}
          tree={
            <DriftTree
              source="shared"
              load={async (parent, offset) => {
                const nodes = childrenOf(placed, parent);
                return { items: nodes.slice(offset, offset + TREE_PAGE), total: nodes.length };
              }}
              filtered={false}
              selection={selection}
              onSelect={select}
              empty={<Empty icon={<ListChecks />} title="This snapshot holds no resources" />}
            />
          }
          detail={
            shown &&
            stack && (
              <>
                <ResourceHeading resource={shown.resource} context={<span>{stack.name}</span>} />
                <Inspector
                  inspection={{ resource: shown.resource, files: stack.files, commits: stack.commits, diffs: [] }}
                />
              </>
            )
          }
        />
      </div>
      <div className="print:mt-5">
        <PrintedReport digest={digest} />
      </div>
    </main>
  );
}
