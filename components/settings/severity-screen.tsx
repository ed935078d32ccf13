"use client";

import { Gauge, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { SEVERITIES } from "@/lib/report/severity";
import { BUILT_IN_RULES, DEFAULT_RULE } from "@/lib/report/severity-table";
import { useServerQuery } from "../data/use-server-query";
import { Button } from "../ui/button";
import { FieldRow, SelectField, TextField } from "../ui/fields";
import { Confirm, FormDialog } from "../ui/form-dialog";
import { capitalise } from "../ui/format";
import { Card } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { SeverityBadge } from "../ui/status";
import { Table } from "../ui/table";

function AddRule(): ReactNode {
  return (
    <FormDialog
      title="Add a severity rule"
      description="A * matches any run of characters. It replaces a rule for the same type and field."
      trigger={
        <Button variant="primary" icon={<Plus />}>
          Add rule
        </Button>
      }

      action="saveSeverityRule"
      submit="Add rule"
      done="Rule saved, and findings rated again"
    >
      <FieldRow>
        <TextField name="type" label="Resource type" mono required hint="Such as aws_sqs_queue or aws_iam_*" />
        <TextField name="field" label="Field" mono defaultValue="*" hint="Such as tags.Owner, or * for all" />
      </FieldRow>
      <SelectField
        name="severity"
        label="Severity"
        defaultValue="high"
        hint="It overrides the built-in rules, even where they say critical."
        options={SEVERITIES.map((severity) => [severity, capitalise(severity)] as const)}
      />
    </FormDialog>
  );
}

export function SeverityScreen(): ReactNode {
  const query = useServerQuery("severityRules", {});
  return (
    <>
      <Card
        flush
        title="Your rules"
        description="They come first, and the most specific one that matches decides. A change rates open findings again."
        actions={<AddRule />}
      >
        <Loaded query={query}>
          {(rules) => (
            <Table
              stacked
              rows={rules}
              rowKey={({ type, field }) => `${type} ${field}`}
              empty={
                <Empty icon={<Gauge />} title="No rules of your own">
                  Add one to rate a type or a field higher or lower than the built-in rules do.
                </Empty>
              }
              columns={[
                { head: "Resource type", className: "font-mono text-xs wrap-anywhere", cell: ({ type }) => type },
                { head: "Field", className: "font-mono text-xs wrap-anywhere", cell: ({ field }) => field },
                { head: "Severity", cell: ({ severity }) => <SeverityBadge severity={severity} /> },
                {
                  head: "Actions",
                  actions: true,
                  cell: ({ type, field }) => (
                    <Confirm
                      action="removeSeverityRule"
                      input={{ type, field }}
                      title="Remove this rule?"
                      submit="Remove"
                      trigger="Remove"
                    >
                      The findings that it rates are rated by the other rules.
                    </Confirm>
                  ),
                },
              ]}
            />
          )}
        </Loaded>
      </Card>
      <Card
        flush
        title="Built-in rules"
        description="For every type of every provider. The first that applies decides."
      >
        <Table
          stacked
          rows={[...BUILT_IN_RULES, DEFAULT_RULE]}
          rowKey={({ name }) => name}
          columns={[
            { head: "Rule", className: "font-medium sm:whitespace-nowrap", cell: ({ name }) => name },
            { head: "Applies when", className: "w-full min-w-56 text-muted", cell: ({ when }) => when },
            { head: "Severity", cell: ({ severity }) => <SeverityBadge severity={severity} /> },
          ]}
        />
      </Card>
    </>
  );
}
