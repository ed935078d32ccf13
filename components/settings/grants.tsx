"use client";

import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Grant, ROLES } from "@/lib/server/access/roles";
import { useAccountName } from "../data/viewer";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { SelectField, TextField } from "../ui/fields";
import { capitalise } from "../ui/format";
import { AccountPicker } from "./account-picker";

export function GrantBadges({ grants }: { grants: Grant[] }): ReactNode {
  const accountName = useAccountName();
  return (
    <span className="flex flex-wrap gap-1.5">
      {grants.map(({ role, accounts, labels }, index) => (
        <Badge key={index} tone={role === "admin" ? "violet" : "gray"}>
          {[capitalise(role), ...labels, ...accounts.map(accountName)].join(" · ")}
        </Badge>
      ))}
    </span>
  );
}

type GroupGrant = Grant & { group?: string };

/** Fills `grants`, or with groups `mappings`. */
export function GrantFields({ initial = [], withGroups }: { initial?: GroupGrant[]; withGroups?: boolean }): ReactNode {
  const [rows, setRows] = useState(initial.length > 0 ? [...initial.keys()] : [0]);
  return (
    <div className="flex flex-col gap-3">
      {rows.map((row, index) => {
        const path = withGroups ? `mappings.${index}.grant` : `grants.${index}`;
        return (
          <div key={row} className="flex items-start gap-2">
            <div className="grid flex-1 gap-2 sm:auto-cols-fr sm:grid-flow-col">
              {withGroups && (
                <TextField name={`mappings.${index}.group`} label="Group" defaultValue={initial[row]?.group} required />
              )}
              <SelectField
                name={`${path}.role`}
                label="Role"
                defaultValue={initial[row]?.role}
                options={ROLES.map((role) => [role, capitalise(role)])}
              />
              <TextField
                name={`${path}.labels`}
                label="Only stacks labelled"
                isList
                mono
                defaultValue={initial[row]?.labels.join(", ")}
                placeholder="Any label"
              />
              <AccountPicker name={`${path}.accounts`} initial={initial[row]?.accounts} />
            </div>
            <Button
              variant="quiet"
              className="mt-6"
              aria-label="Remove this role"
              icon={<X />}
              disabled={rows.length === 1}
              onClick={() => setRows(rows.filter((other) => other !== row))}
            />
          </div>
        );
      })}
      <p className="flex flex-wrap items-center gap-3 text-xs text-muted">
        <Button small icon={<Plus />} onClick={() => setRows([...rows, Math.max(initial.length - 1, ...rows) + 1])}>
          Another role
        </Button>
        Viewers read. Operators also scan, triage, share and request. Approvers also approve.
      </p>
    </div>
  );
}
