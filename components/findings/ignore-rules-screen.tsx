"use client";

import { BellOff, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { PagedTable } from "../data/tables";
import { useServerQuery } from "../data/use-server-query";
import { useCan } from "../data/viewer";
import { stackTitle } from "../stacks/stack-title";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { CheckField, FieldRow, SelectField, TextField } from "../ui/fields";
import { ActionForm } from "../ui/form";
import { Confirm } from "../ui/form-dialog";
import { Card, Page } from "../ui/page";
import { Empty } from "../ui/states";
import { Time } from "../ui/time";
import { IgnoreTerms, withExpiry } from "./triage";

function RuleForm({ onDone }: { onDone: () => void }): ReactNode {
  const stacks = useServerQuery("stackNames", {}).data ?? [];
  return (
    <ActionForm action="addIgnoreRule" toInput={withExpiry} submit="Add rule" done="Rule added" onDone={onDone}>
      <SelectField
        name="stackId"
        label="Stack"
        options={[["", "Every stack"], ...stacks.map((stack) => [stack.id, stackTitle(stack)] as const)]}
      />
      <FieldRow>
        <TextField name="address" label="Address" mono defaultValue="*" hint="Such as module.web*.aws_instance.*" />
        <TextField name="field" label="Field" mono required hint="Such as tags.*, or * for all" />
      </FieldRow>
      <CheckField
        name="coversCritical"
        label="Also ignore critical findings"
        hint="Otherwise a match that is critical, such as a port opened to the internet, stays open."
      />
      <IgnoreTerms />
    </ActionForm>
  );
}

export function IgnoreRulesScreen(): ReactNode {
  const canTriage = useCan("finding:triage");
  return (
    <Page
      title="Ignore rules"
      description="A matching finding stays viewable under Ignored, and opens again when its rule expires."
      back={{ href: "/findings", label: "Findings" }}
      actions={
        canTriage && (
          <Dialog
            title="Ignore by pattern"
            description="A * matches any run of characters."
            trigger={
              <Button variant="primary" icon={<Plus />}>
                Add rule
              </Button>
            }
          >
            {(close) => <RuleForm onDone={close} />}
          </Dialog>
        )
      }
    >
      <Card flush>
        <PagedTable
          stacked
          query="ignoreRules"
          empty={
            <Empty icon={<BellOff />} title="Nothing is ignored">
              Ignore one finding from its page, or add a pattern here or in .suture.yml.
            </Empty>
          }
          columns={[
            {
              head: "Matches",
              className: "min-w-72 font-mono text-xs wrap-anywhere",
              cell: ({ address, field }) => (
                <>
                  {address} <span className="block text-muted">{field}</span>
                </>
              ),
            },
            {
              head: "Covers",
              className: "text-muted",
              cell: ({ isPattern, coversCritical }) =>
                !isPattern
                  ? "The change that was seen"
                  : coversCritical
                    ? "Any change, even critical"
                    : "Any change below critical",
            },
            { head: "Stack", cell: ({ stackName }) => stackName ?? "Every stack" },
            {
              head: "Reason",
              className: "wrap-anywhere",
              cell: ({ reason, createdBy }) => (
                <>
                  {reason}
                  <span className="block text-xs text-muted">{createdBy}</span>
                </>
              ),
            },
            { head: "Findings", cell: ({ findings }) => findings },
            {
              head: "Expires",
              cell: ({ expiresAt }) =>
                !expiresAt ? (
                  "Never"
                ) : new Date(expiresAt) < new Date() ? (
                  <Badge>Expired</Badge>
                ) : (
                  <Time at={expiresAt} />
                ),
            },
            canTriage && {
              head: "Actions",
              actions: true,
              cell: ({ id, file }) =>
                file ? (
                  <span className="text-xs text-muted">Edit it in the repository</span>
                ) : (
                  <Confirm
                    action="removeIgnoreRule"
                    input={{ id }}
                    title="Remove this rule?"
                    submit="Remove"
                    trigger="Remove"
                  >
                    The findings that it covers open again, unless another rule covers them.
                  </Confirm>
                ),
            },
          ]}
        />
      </Card>
    </Page>
  );
}
