"use client";

import type { ReactNode } from "react";
import type { DiscoveredState } from "@/lib/server/stacks/discovery";
import type { StackSettings } from "@/lib/server/stacks/settings";
import { isAccountOf } from "../connections/unconnected";
import { useServerQuery } from "../data/use-server-query";
import { Badge } from "../ui/badge";
import { CONTROL, Select } from "../ui/fields";

export type Choices = StackSettings["providers"];
const LEAVE_OUT = "-";

/** Which account each of a state's provider configurations is read with. */
export function ProviderChoices({
  providers,
  value,
  onChange,
  removedAccounts = {},
}: {
  providers: DiscoveredState["providers"];
  value: Choices;
  onChange: (value: Choices) => void;
  /** The names of chosen accounts that are gone, by id. */
  removedAccounts?: Record<string, string>;
}): ReactNode {
  const accounts = useServerQuery("accounts", {}).data ?? [];
  return (
    <div className="flex flex-col gap-1.5">
      {providers.map(({ key, cloud, source, account, region }) => {
        const candidates = accounts.filter(({ config }) => isAccountOf({ cloud, source }, config));
        const automatic = account
          ? candidates.find(({ cloudId }) => cloudId === account)
          : candidates.length === 1
            ? candidates[0]
            : undefined;
        // Only a scan evaluates the block, which picks among another provider's accounts, or recognizes a cluster.
        const isCluster = cloud === "kubernetes";
        const isByScan = (source !== undefined || isCluster) && candidates.length > 0;
        const condition = isCluster ? "If it has the state’s objects" : "If it fits the provider block";
        const otherwise = isByScan ? "Automatic" : `No account${account ? ` ${account}` : ""}`;
        const { [key]: choice, ...others } = value;
        const chosen = candidates.find(({ id }) => id === choice?.accountId);
        const removed = choice?.accountId && removedAccounts[choice.accountId];
        const choose = (id: string): void =>
          onChange(id ? { ...others, [key]: { accountId: id === LEAVE_OUT ? null : id } } : others);
        return (
          <div key={key} className="flex flex-wrap items-center gap-2">
            <code className="min-w-20 text-xs">{key}</code>
            <Select
              aria-label={`Account for ${key}`}
              className="max-w-60 flex-1 basis-44"
              value={choice ? (choice.accountId ?? LEAVE_OUT) : ""}
              onChange={({ target }) => choose(target.value)}
              options={[
                ["", automatic ? `${automatic.name} (automatic)` : otherwise],
                ...(removed ? [[choice.accountId!, `${removed} (removed)`] as const] : []),
                ...candidates.map(({ id, name }) => [id, name] as const),
                [LEAVE_OUT, "Leave out"],
              ]}
            />
            {chosen && !source && !isCluster ? (
              <input
                aria-label={`Region for ${key}`}
                placeholder={region ?? "Region"}
                value={choice?.region ?? ""}
                onChange={({ target }) =>
                  onChange({ ...value, [key]: { accountId: chosen.id, region: target.value || undefined } })
                }
                className={`${CONTROL} h-8 max-w-32`}
              />
            ) : (
              <span className="text-xs whitespace-nowrap text-muted">{isByScan && !choice ? condition : region}</span>
            )}
            {(removed || (!choice && !automatic && !isByScan)) && <Badge tone="amber">Will be unchecked</Badge>}
            {chosen?.cloudId && account && chosen.cloudId !== account && (
              <Badge tone="red">The state says {account}</Badge>
            )}
          </div>
        );
      })}
    </div>
  );
}
