"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { useServerQuery } from "../data/use-server-query";
import { Dialog, type DialogProps } from "../ui/dialog";
import { ActionForm } from "../ui/form";
import { capitalise } from "../ui/format";
import { Loaded, Notice } from "../ui/states";

type Effect = OutputOf<"removalEffects">[number];

const ACTIONS = {
  account: "removeAccount",
  backend: "removeBackend",
  repository: "removeRepository",
  stack: "removeStack",
} as const;
const GROUPS = [
  ["deleted", "Deleted", "text-red"],
  ["affected", "Affected", "text-amber"],
  ["kept", "Kept", "text-green"],
] as const;

function EffectText({ effect: { text, stacks } }: { effect: Effect }): ReactNode {
  return (
    <>
      {text}
      <span className="flex max-h-32 flex-wrap gap-x-3 overflow-y-auto">
        {stacks.map(({ id, name }) => (
          <Link key={id} href={`/stacks/${id}`} className="link wrap-anywhere">
            {name}
          </Link>
        ))}
      </span>
    </>
  );
}

function EffectGroups({ effects }: { effects: Effect[] }): ReactNode {
  return (
    <dl className="divide-y rounded-lg border">
      {GROUPS.map(([outcome, title, colour]) => {
        const group = effects.filter((effect) => effect.outcome === outcome);
        return (
          group.length > 0 && (
            <div key={outcome} className="grid gap-x-3 gap-y-1 p-3 sm:grid-cols-[4.5rem_minmax(0,1fr)]">
              <dt className={`font-medium ${colour}`}>{title}</dt>
              {group.map((effect) => (
                <dd key={effect.text} className="sm:col-start-2">
                  <EffectText effect={effect} />
                </dd>
              ))}
            </div>
          )
        );
      })}
    </dl>
  );
}

interface Props {
  kind: keyof typeof ACTIONS;
  id: string;
  onDone?: () => void;
}

function Removal({ kind, id, onDone }: Props): ReactNode {
  return (
    <Loaded query={useServerQuery("removalEffects", { kind, id }, { gcTime: 0 })}>
      {(effects) => {
        const blocker = effects.find(({ outcome }) => outcome === "blocks");
        return blocker ? (
          <Notice tone="amber" title="It cannot be removed yet">
            <EffectText effect={blocker} />
          </Notice>
        ) : (
          <ActionForm
            action={ACTIONS[kind]}
            fixed={{ id }}
            submit={`Remove ${kind}`}
            variant="danger"
            done={`${capitalise(kind)} removed`}
            onDone={onDone}
          >
            <EffectGroups effects={effects} />
          </ActionForm>
        );
      }}
    </Loaded>
  );
}

/** Lists what depends on the thing and what goes with it, and only then offers to remove it. */
export function RemoveDialog({
  name,
  trigger,
  onDone,
  ...what
}: Props & { name: string; trigger: DialogProps["trigger"] }): ReactNode {
  return (
    <Dialog title={`Remove ${name}?`} description="No cloud resource, state or code is touched." trigger={trigger}>
      {(close) => (
        <Removal
          {...what}
          onDone={() => {
            close();
            onDone?.();
          }}
        />
      )}
    </Dialog>
  );
}
