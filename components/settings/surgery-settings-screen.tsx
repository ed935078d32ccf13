"use client";

import type { ReactNode } from "react";
import { useServerQuery } from "../data/use-server-query";
import { PolicyField } from "../surgeries/policy-field";
import { TextField } from "../ui/fields";
import { ActionForm } from "../ui/form";
import { Card } from "../ui/page";
import { Loaded } from "../ui/states";

export function SurgerySettingsScreen(): ReactNode {
  return (
    <Card title="Surgery" description="For every stack. Who must approve is set on each stack." className="max-w-2xl">
      <Loaded query={useServerQuery("surgerySettings", {})}>
        {({ approvalHours, policy }) => (
          <ActionForm action="saveSurgerySettings" submit="Save" done="Saved">
            <TextField
              name="approvalHours"
              label="Hours until a request expires"
              type="number"
              min={1}
              max={720}
              defaultValue={approvalHours}
              hint="A surgery that has not been approved and started by then needs a new plan."
            />
            <PolicyField name="policy" defaultValue={policy} />
          </ActionForm>
        )}
      </Loaded>
    </Card>
  );
}
