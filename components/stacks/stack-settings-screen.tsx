"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { RemoveDialog } from "../connections/remove-dialog";
import { useAction } from "../data/use-action";
import { useServerQuery, WHILE_PENDING } from "../data/use-server-query";
import { PolicyField } from "../surgeries/policy-field";
import { Button } from "../ui/button";
import { CheckField, FieldRow, SelectField, TextField } from "../ui/fields";
import type { FormValues } from "../ui/form-values";
import { Card, Page } from "../ui/page";
import { Loaded, Notice, Skeleton } from "../ui/states";
import { DepthSection } from "./depth-section";
import { type Choices, ProviderChoices } from "./provider-choices";
import { Section } from "./settings-section";
import { type Stack, StackFrame } from "./stack-frame";
import { Variables } from "./variables-section";

function Code({ stack }: { stack: Stack }): ReactNode {
  const toInput = ({ settings, ...values }: FormValues): object => ({
    repositoryId: null,
    root: "",
    ...values,
    settings: { ref: null, ...(settings as object) },
  });
  return (
    <Section
      stack={stack}
      title="Code"
      description={`The state is ${stack.state ?? "sent from elsewhere"}.`}
      toInput={toInput}
    >
      <Loaded query={useServerQuery("repositories", {})}>
        {(repositories) => (
          <SelectField
            name="repositoryId"
            label="Repository"
            defaultValue={stack.repository?.id}
            options={[
              ["", "None: compare the cloud with the state"],
              ...repositories.map(({ id, name }) => [id, name] as const),
            ]}
          />
        )}
      </Loaded>
      <FieldRow>
        <TextField name="root" label="Root module’s folder" mono defaultValue={stack.root} />
        <TextField name="workspace" label="Workspace" mono defaultValue={stack.workspace} />
      </FieldRow>
      <TextField
        name="settings.ref"
        label="Deployed ref"
        mono
        defaultValue={stack.settings.ref}
        placeholder={stack.repository?.branch}
        hint="The branch, tag or commit that is applied. Blank follows the repository’s branch."
      />
    </Section>
  );
}

function Providers({ stack }: { stack: Stack }): ReactNode {
  const { mutate: start, data: task } = useAction("startReadingProviders");
  useEffect(() => start({ id: stack.id }), [start, stack.id]);
  const { data } = useServerQuery(
    "stackProviders",
    { id: task?.id ?? "" },
    { enabled: task !== undefined, ...WHILE_PENDING },
  );
  const [providers, setProviders] = useState<Choices>(stack.settings.providers);
  return (
    <Section
      stack={stack}
      title="Accounts"
      description="Each provider configuration in the state is read with one account."
      toInput={() => ({ settings: { providers } })}
    >
      {data?.error ? (
        <Notice tone="red">{data.error}</Notice>
      ) : data?.result ? (
        <ProviderChoices
          providers={data.result}
          value={providers}
          onChange={setProviders}
          removedAccounts={stack.removedAccounts}
        />
      ) : (
        <Skeleton rows={2} />
      )}
      {data?.result?.length === 0 && <p className="text-muted">The state uses no cloud that takes an account.</p>}
    </Section>
  );
}

function Surgery({ stack }: { stack: Stack }): ReactNode {
  const { settings } = stack;
  return (
    <Section
      stack={stack}
      title="Surgery"
      toInput={(values) => ({ settings: { policy: null, ...(values.settings as object) } })}
    >
      <CheckField
        name="settings.protected"
        label="Protected"
        defaultChecked={settings.protected}
        hint="Nobody can approve their own request."
      />
      <TextField
        name="settings.approvals"
        label="Approvers needed when protected"
        type="number"
        min={1}
        max={10}
        defaultValue={settings.approvals}
      />
      <CheckField
        name="settings.allowUnlockedWrites"
        label="Allow state changes without a lock"
        defaultChecked={settings.allowUnlockedWrites}
        hint="Only for a backend with no locking. An apply that runs at the same moment can overwrite the change, or be overwritten."
      />
      <PolicyField name="settings.policy" defaultValue={settings.policy} />
    </Section>
  );
}

function Settings({ stack }: { stack: Stack }): ReactNode {
  const router = useRouter();
  const isTerraform = stack.kind === "terraform";
  return (
    <div className="grid items-start gap-5 xl:grid-cols-2">
      <div className="flex min-w-0 flex-col gap-5">
        <Section stack={stack} title="General" toInput={(values) => ({ schedule: null, ...values })}>
          <TextField name="name" label="Name" defaultValue={stack.name} required />
          <TextField
            name="labels"
            label="Labels"
            isList
            mono
            defaultValue={stack.labels.join(", ")}
            placeholder="env=prod, team=payments"
            hint="Roles, tokens and notifications can be limited by label."
          />
          {stack.kind !== "pushed" && (
            <TextField
              name="schedule"
              label="Schedule"
              mono
              defaultValue={stack.schedule ?? ""}
              placeholder="0 */6 * * *"
              hint="Cron, in UTC. Stacks with one schedule are spread over up to ten minutes."
            />
          )}
        </Section>
        {(isTerraform || stack.kind === "pushed") && <Code stack={stack} />}
        {isTerraform && <Variables stack={stack} />}
      </div>
      <div className="flex min-w-0 flex-col gap-5">
        {isTerraform && (
          <>
            <DepthSection stack={stack} />
            <Providers stack={stack} />
            <Surgery stack={stack} />
          </>
        )}
        <Card
          title="Remove this stack"
          description="Its state and its cloud resources are not touched."
          flush
          actions={
            <RemoveDialog
              kind="stack"
              id={stack.id}
              name={stack.name}
              onDone={() => router.push("/stacks")}
              trigger={<Button variant="danger">Remove</Button>}
            />
          }
        >
          {null}
        </Card>
      </div>
    </div>
  );
}

export function StackSettingsScreen({ id }: { id: string }): ReactNode {
  return (
    <Page>
      <StackFrame id={id}>
        {(stack) =>
          stack.permissions.includes("administer") ? (
            <Settings stack={stack} />
          ) : (
            <Notice tone="amber">Only an admin can change a stack’s settings.</Notice>
          )
        }
      </StackFrame>
    </Page>
  );
}
