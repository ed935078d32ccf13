"use client";

import { type ReactNode, useState } from "react";
import type { InputOf, OutputOf } from "@/lib/server/dispatch";
import { CopyField } from "../ui/copy";
import { FieldRow, SecretField, SelectField, TextArea, TextField } from "../ui/fields";
import { ActionForm } from "../ui/form";
import { plural } from "../ui/format";
import { testConnection } from "./test-connection";

export type Repository = OutputOf<"repositories">[number];

export function RepositoryForm({ repository, onDone }: { repository?: Repository; onDone: () => void }): ReactNode {
  const before: Record<string, string | undefined> = repository?.config.remote ?? {};
  const [kind, setKind] = useState(before.kind ?? "https");
  const [forge, setForge] = useState<string>(repository?.config.forge?.kind ?? "");
  const stored = (name: string): boolean | undefined => repository?.storedSecrets.includes(name);
  const onTest = async (values: object, signal: AbortSignal): Promise<string> => {
    const input = { ...values, id: repository?.id } as InputOf<"testRepository">;
    const { branches } = await testConnection("testRepository", input, signal);
    return `Reached the repository, which has ${plural(branches, "branch", "branches")}.`;
  };
  return (
    <ActionForm
      action="saveRepository"
      fixed={{ id: repository?.id }}
      submit="Save repository"
      done="Repository saved"
      onTest={onTest}
      onDone={onDone}
    >
      <FieldRow>
        <TextField name="name" label="Name" defaultValue={repository?.name} placeholder="infrastructure" required />
        <SelectField
          name="config.remote.kind"
          label="Reach it by"
          value={kind}
          onChange={({ target }) => setKind(target.value)}
          options={[
            ["https", "HTTPS"],
            ["ssh", "SSH"],
            ["local", "A folder on the server"],
          ]}
        />
      </FieldRow>
      <FieldRow>
        {kind === "local" ? (
          <TextField
            key="path"
            name="config.remote.path"
            label="Folder"
            mono
            defaultValue={before.path}
            placeholder="/srv/infrastructure"
            hint="Only commits are read, never the working tree."
          />
        ) : (
          <TextField
            key="url"
            name="config.remote.url"
            label="Address"
            mono
            defaultValue={before.url}
            placeholder={kind === "ssh" ? "git@github.com:example/infra.git" : "https://github.com/example/infra.git"}
          />
        )}
        <TextField name="config.branch" label="Branch" mono defaultValue={repository?.config.branch ?? "main"} />
      </FieldRow>
      {kind === "ssh" && (
        <>
          <SecretField
            name="secrets.privateKey"
            label="Private key"
            multiline
            stored={stored("privateKey")}
            hint="A deploy key with no passphrase."
          />
          <TextArea
            name="config.remote.knownHosts"
            label="Known hosts"
            mono
            rows={2}
            defaultValue={before.knownHosts}
            hint="The output of ssh-keyscan for the host. Blank uses the server’s own list."
          />
        </>
      )}
      <FieldRow>
        <SelectField
          name="config.forge.kind"
          label="Forge"
          value={forge}
          onChange={({ target }) => setForge(target.value)}
          options={[
            ["", kind === "local" ? "None" : "Detect it from the address"],
            ["github", "GitHub"],
            ["gitlab", "GitLab"],
          ]}
        />
        {forge && (
          <TextField
            name="config.forge.url"
            label="Project page"
            mono
            defaultValue={repository?.config.forge?.url}
            placeholder="https://git.example.com/example/infra"
            hint={kind !== "local" && "Only if it is on another host or port than the repository."}
          />
        )}
      </FieldRow>
      {(kind !== "local" || forge) && (
        <FieldRow>
          <SecretField
            forgettable
            name="secrets.token"
            label="Access token"
            stored={stored("token")}
            hint={
              kind === "https"
                ? "It also opens and reviews pull requests. Blank for a public repository."
                : "Optional: it opens and reviews pull requests."
            }
          />
          {kind === "https" && (
            <TextField
              name="config.remote.username"
              label="User name"
              defaultValue={before.username}
              placeholder="Optional"
            />
          )}
        </FieldRow>
      )}
    </ActionForm>
  );
}

export function WebhookForm({ repository }: { repository: Repository }): ReactNode {
  const [made, setMade] = useState<OutputOf<"createWebhookSecret">>();
  if (!made) {
    return (
      <ActionForm action="createWebhookSecret" fixed={{ id: repository.id }} submit="Make a secret" onDone={setMade}>
        {repository.hasWebhook && (
          <p>This repository has a webhook secret. Making a new one stops the old one from working.</p>
        )}
      </ActionForm>
    );
  }
  return (
    <div className="flex flex-col gap-4">
      <CopyField label="Payload URL" value={made.url} />
      <CopyField
        label="Secret"
        value={made.secret}
        hint="Paste both into a webhook in GitHub or GitLab, for pushes and for pull or merge requests. The secret is not shown again."
      />
    </div>
  );
}
