"use client";

import { keepPreviousData } from "@tanstack/react-query";
import { Command } from "cmdk";
import { Filter, Layers, Moon, RefreshCw, Search, Sun } from "lucide-react";
import { useRouter } from "next/navigation";
import { Dialog } from "radix-ui";
import { type ReactNode, useState } from "react";
import { SEVERITIES } from "@/lib/report/severity";
import { CAUSES } from "@/lib/report/types";
import { can } from "@/lib/server/access/roles";
import { searchOf } from "../data/search-of";
import { useAction } from "../data/use-action";
import { useServerQuery } from "../data/use-server-query";
import { useViewer } from "../data/viewer";
import { shortAddress } from "../findings/finding-title";
import { stackTitle, stackTitleOf } from "../stacks/stack-title";
import { OVERLAY } from "../ui/dialog";
import { POPUP_ITEM } from "../ui/menu";
import { CAUSE_LABELS, StatusIcon } from "../ui/status";
import { DESTINATIONS } from "./destinations";
import { setTheme } from "./theme";

interface Entry {
  label: string;
  detail?: string;
  icon: ReactNode;
  /** A page to open, or something to do. */
  target: string | (() => void);
}

function useEntries(text: string): [heading: string, entries: Entry[]][] {
  const viewer = useViewer();
  const scanAll = useAction("queueAllScans", { done: "Scans queued" });
  const searching = { enabled: text !== "", placeholderData: keepPreviousData };
  const stacks = useServerQuery("stacks", { q: text, limit: 5 }, searching).data?.items ?? [];
  const findings = useServerQuery("findings", { q: text, limit: 6 }, searching).data?.items ?? [];
  const accounts = useServerQuery("accountNames", {}).data ?? {};

  const matching = (entries: Entry[]): Entry[] =>
    entries.filter(({ label }) =>
      text
        .toLowerCase()
        .split(/\s+/)
        .every((word) => label.toLowerCase().includes(word)),
    );
  const filter = (label: string, values: Record<string, string>): Entry => ({
    label,
    icon: <Filter />,
    target: `/findings${searchOf(values)}`,
  });
  const filters = [
    filter("Assigned to me", { assignee: viewer.id }),
    ...SEVERITIES.toReversed().map((severity) => filter(`Severity: ${severity}`, { severity })),
    ...CAUSES.map((cause) => filter(`Cause: ${CAUSE_LABELS[cause].toLowerCase()}`, { cause })),
    ...Object.entries(accounts).map(([account, name]) => filter(`Account: ${name}`, { account })),
    filter("Ignored findings", { state: "ignored" }),
    filter("Resolved findings", { state: "resolved" }),
  ];
  const commands: Entry[] = [
    ...(can(viewer, "scan:run")
      ? [{ label: "Scan all stacks", icon: <RefreshCw />, target: () => scanAll.mutate({}) }]
      : []),
    { label: "Light theme", icon: <Sun />, target: () => setTheme("light") },
    { label: "Dark theme", icon: <Moon />, target: () => setTheme("dark") },
  ];
  return [
    [
      "Go to",
      matching(
        DESTINATIONS.filter(({ permission }) => can(viewer, permission)).map(({ label, icon, href }) => ({
          label,
          icon,
          target: href,
        })),
      ),
    ],
    ["Filter findings", matching(filters).slice(0, text ? 8 : 3)],
    [
      "Stacks",
      text
        ? stacks.map((stack) => ({ label: stackTitle(stack), icon: <Layers />, target: `/stacks/${stack.id}` }))
        : [],
    ],
    [
      "Findings",
      text
        ? findings.map((finding) => ({
            label: `${shortAddress(finding)} ${finding.field}`,
            detail: stackTitleOf(finding),
            icon: <StatusIcon status={finding.status} />,
            target: `/findings/${finding.id}`,
          }))
        : [],
    ],
    ["Commands", matching(commands)],
    [
      "Search",
      text
        ? [{ label: `Search all resources for “${text}”`, icon: <Search />, target: `/drift${searchOf({ q: text })}` }]
        : [],
    ],
  ];
}

const valueOf = (heading: string, { label }: Entry, index: number): string => `${heading} ${index} ${label}`.trim();

function Palette({ close }: { close: () => void }): ReactNode {
  const router = useRouter();
  const [text, setText] = useState("");
  const [marked, setMarked] = useState("");
  const groups = useEntries(text.trim());
  // Results arrive after the typing, so the mark falls back to the first entry whenever its own has gone.
  const values = groups.flatMap(([heading, entries]) => entries.map((entry, index) => valueOf(heading, entry, index)));
  const choose = ({ target }: Entry): void => {
    if (typeof target === "string") router.push(target);
    else target();
    close();
  };
  return (
    <Command
      label="Search or jump to"
      shouldFilter={false}
      loop
      value={values.includes(marked) ? marked : values[0]}
      onValueChange={setMarked}
    >
      <Command.Input
        value={text}
        onValueChange={(typed) => {
          setText(typed);
          setMarked("");
        }}
        maxLength={200}
        placeholder="Search stacks and findings, or type a command"
        className="h-12 w-full border-b px-4 text-base outline-none"
      />
      <Command.List className="max-h-[60vh] overflow-y-auto p-2">
        {groups
          .filter(([, entries]) => entries.length > 0)
          .map(([heading, entries]) => (
            <Command.Group
              key={heading}
              heading={<span className="block px-2 pt-2 pb-1 text-xs text-muted">{heading}</span>}
            >
              {entries.map((entry, index) => (
                <Command.Item
                  key={entry.label + index}
                  value={valueOf(heading, entry, index)}
                  onSelect={() => choose(entry)}
                  className={POPUP_ITEM}
                >
                  <span className="text-muted">{entry.icon}</span>
                  <span className="flex-1 truncate">{entry.label}</span>
                  <span className="text-xs text-muted">{entry.detail}</span>
                </Command.Item>
              ))}
            </Command.Group>
          ))}
      </Command.List>
    </Command>
  );
}

export function CommandPalette({
  open,
  onOpenChange,
}: {
  open: boolean;
  onOpenChange: (open: boolean) => void;
}): ReactNode {
  return (
    <Dialog.Root open={open} onOpenChange={onOpenChange}>
      <Dialog.Portal>
        <Dialog.Overlay className={OVERLAY}>
          <Dialog.Content
            aria-describedby={undefined}
            className="mx-auto max-w-xl overflow-hidden rounded-xl border bg-surface shadow-2xl"
          >
            <Dialog.Title className="sr-only">Command palette</Dialog.Title>
            <Palette close={() => onOpenChange(false)} />
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
