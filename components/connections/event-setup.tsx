"use client";

import { type ReactNode, useState } from "react";
import type { SetupFile } from "@/lib/clouds/events";
import { useServerQuery } from "../data/use-server-query";
import { CopyBlock } from "../ui/copy";
import { Card } from "../ui/page";
import { Loaded, Notice } from "../ui/states";
import { Segmented } from "../ui/tabs";
import type { Account } from "./account-form";
import { cloudUi } from "./cloud-fields";
import { queueNamedBy } from "./event-field";

function Files({ files }: { files: SetupFile[] }): ReactNode {
  const [chosen, choose] = useState<string>();
  const file = files.find(({ name }) => name === chosen) ?? files[0];
  if (!file) {
    return (
      <Notice tone="amber" title="This account has not been reached yet">
        The Terraform names the account’s id. Scan one of its stacks, or edit the account and save it.
      </Notice>
    );
  }
  return (
    <div className="flex flex-col gap-3">
      <div>
        <Segmented
          label="What to set up"
          value={file.name}
          options={files.map(({ name, title }) => [name, title])}
          onChange={choose}
        />
      </div>
      <p className="text-muted">{file.description}</p>
      <CopyBlock tall text={file.terraform} />
    </div>
  );
}

export function EventSetup({ account }: { account: Account }): ReactNode {
  const { builtIn, label } = cloudUi(account.config.cloud).events!;
  if (!builtIn) return <TerraformSetup account={account} />;
  if (queueNamedBy(account.config)) return null;
  return (
    <Card title="Set up events">
      <p className="text-muted">
        Edit the account, and choose “{builtIn.label}” under “{label}”. {builtIn.hint}
      </p>
    </Card>
  );
}

function TerraformSetup({ account }: { account: Account }): ReactNode {
  const { output, label } = cloudUi(account.config.cloud).events!;
  return (
    <Card
      title="Set up events"
      description={
        <>
          Apply this Terraform in a folder of its own. Then edit the account, and paste the output <code>{output}</code>{" "}
          into “{label}”.
        </>
      }
    >
      <Loaded query={useServerQuery("eventSetup", { id: account.id })}>{(files) => <Files files={files} />}</Loaded>
    </Card>
  );
}
