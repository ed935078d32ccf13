"use client";

import { Switch } from "radix-ui";
import { type ReactNode, useState } from "react";
import { useAction } from "../data/use-action";
import { Badge } from "../ui/badge";
import { CheckField, TextArea, TextField } from "../ui/fields";
import { Confirm } from "../ui/form-dialog";
import { Section } from "./settings-section";
import type { Stack } from "./stack-frame";

function SecretSwitch({
  name,
  isSecret,
  onChange,
}: {
  name: string;
  isSecret: boolean;
  onChange: (isSecret: boolean) => void;
}): ReactNode {
  return (
    <span className="ml-auto flex items-center gap-2 text-xs text-muted">
      {isSecret ? "Secret" : "Plain"}
      <Switch.Root
        aria-label={`Keep ${name} secret`}
        checked={isSecret}
        onCheckedChange={onChange}
        className="flex h-5 w-9 shrink-0 items-center rounded-full bg-line-strong p-0.5 transition-colors data-[state=checked]:bg-accent"
      >
        <Switch.Thumb className="size-4 rounded-full bg-surface shadow-sm transition-transform data-[state=checked]:translate-x-4" />
      </Switch.Root>
    </span>
  );
}

function StoredVariables({ stack }: { stack: Stack }): ReactNode {
  const update = useAction("updateStack", { done: "Saved. It applies from the next scan." });
  // The last list that was sent, so that a second click before the page has reloaded does not undo the first.
  const sent = update.isError ? undefined : (update.variables?.settings?.plainVariables as string[] | undefined);
  const plain = sent ?? stack.settings.plainVariables;
  const mark = (name: string, isSecret: boolean): void => {
    const plainVariables = isSecret ? plain.filter((other) => other !== name) : [...plain, name];
    update.mutate({ id: stack.id, settings: { plainVariables } });
  };
  return (
    <div className="flex flex-col gap-1">
      <div className="flex items-center justify-between gap-2">
        <span className="font-medium">Stored variables</span>
        <Confirm
          action="updateStack"
          input={{ id: stack.id, variables: null }}
          title="Forget the stored variables?"
          submit="Forget"
          done="Variables forgotten"
          trigger="Forget all"
        >
          What the code computes from them becomes unknown, and their values are no longer hidden where the state or the
          cloud holds them.
        </Confirm>
      </div>
      <ul className="max-h-72 divide-y overflow-y-auto rounded-md border">
        {stack.variableNames.map((name) => (
          <li key={name} className="flex items-center gap-2 px-2.5 py-1.5">
            <code className="text-xs wrap-anywhere">{name}</code>
            {stack.environmentNames.includes(name) && (
              <Badge title="Not a Terraform variable. Terragrunt’s get_env and deep scans read it.">Environment</Badge>
            )}
            <SecretSwitch name={name} isSecret={!plain.includes(name)} onChange={(isSecret) => mark(name, isSecret)} />
          </li>
        ))}
      </ul>
      <p className="text-xs text-muted">
        A field that uses a secret one shows “(sensitive)”. A plain one is shown to everyone who can see the stack, and
        scans keep what they showed.
      </p>
    </div>
  );
}

export function Variables({ stack }: { stack: Stack }): ReactNode {
  const [pasted, setPasted] = useState("");
  const hasStored = stack.variableNames.length > 0;
  return (
    <Section
      stack={stack}
      title="Variables"
      description="What your pipeline passes to Terraform."
      onDone={() => setPasted("")}
    >
      <TextField
        name="settings.varFiles"
        label="Variable files"
        mono
        isList
        defaultValue={stack.settings.varFiles.join(", ")}
        hint="Paths from the top of the repository, separated by commas. terraform.tfvars and *.auto.tfvars are read anyway."
      />
      <TextArea
        name="variables"
        label="Other variables"
        mono
        value={pasted}
        onChange={({ target }) => setPasted(target.value)}
        placeholder={'size = "t3.medium"\nTF_VAR_api_key=…'}
        hint={`Paste tfvars, TF_VAR_name=value lines, or both. ${hasStored ? "They replace all the stored ones." : "They are stored encrypted, and each is secret until you mark it plain."}`}
      />
      {hasStored && <StoredVariables key={stack.variableNames.join()} stack={stack} />}
      <CheckField
        name="settings.inputsComplete"
        label="These are all of the stack’s inputs"
        defaultChecked={stack.settings.inputsComplete}
        hint="Until you say so, a default that disagrees with the state counts as unknown, since a pipeline may override it."
      />
    </Section>
  );
}
