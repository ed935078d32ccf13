"use client";

import type { ReactNode } from "react";
import { useServerQuery } from "../data/use-server-query";
import { TextField } from "../ui/fields";
import { ActionForm } from "../ui/form";
import { Card } from "../ui/page";
import { Loaded } from "../ui/states";

export function RetentionScreen(): ReactNode {
  return (
    <Card title="Retention" className="max-w-xl">
      <Loaded query={useServerQuery("settings", {})}>
        {({ retentionDays }) => (
          <ActionForm action="saveRetention" submit="Save" done="Retention saved">
            <TextField
              name="days"
              label="Days to keep scans"
              type="number"
              min={1}
              max={3650}
              defaultValue={retentionDays}
              hint="Each stack’s latest report, all findings, the audit log and shared snapshots are kept whatever their age."
            />
          </ActionForm>
        )}
      </Loaded>
    </Card>
  );
}
