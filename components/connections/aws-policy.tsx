"use client";

import { type ReactNode, useState } from "react";
import type { Access } from "@/lib/clouds/account";
import { useServerQuery } from "../data/use-server-query";
import { CopyBlock } from "../ui/copy";
import { Loaded } from "../ui/states";

interface PolicyChoice {
  access: Access;
  full?: boolean;
}

function Policy(props: PolicyChoice & { region?: string }): ReactNode {
  return <Loaded query={useServerQuery("awsPolicy", props)}>{(policy) => <CopyBlock text={policy} />}</Loaded>;
}

/** The partition follows the first region typed into the same form. */
function PolicyOffer({ title, children, ...choice }: PolicyChoice & { title: string; children: ReactNode }): ReactNode {
  const [shown, setShown] = useState<{ region?: string }>();
  return (
    <details
      onToggle={({ currentTarget }) => {
        const regions = currentTarget.closest("form")?.querySelector<HTMLInputElement>('[name$="regions"]')?.value;
        setShown(currentTarget.open ? { region: regions?.split(",")[0]?.trim() } : undefined);
      }}
    >
      <summary className="text-xs text-accent">{title}</summary>
      <p className="mt-2 text-xs text-muted">{children}</p>
      {shown && <Policy {...choice} region={shown.region} />}
    </details>
  );
}

export function AwsPolicy({ access }: { access: Access }): ReactNode {
  if (access === "write") {
    return (
      <PolicyOffer access="write" title="The IAM policy for reverts">
        Beside the policies for scans, because a revert reads too. It covers Suture’s own calls. A revert through the
        provider makes the calls that <code>terraform apply</code> would, so also allow the update actions of each
        service that you want to repair, or use the role that applies your stacks. A denial names the missing action.
        Reverting IAM drift amounts to administrator access; leave those actions out if you do not want that.
      </PolicyOffer>
    );
  }
  return (
    <div className="space-y-2">
      <PolicyOffer access="read" full title="The IAM policies for full scans">
        Attach AWS’s managed <code>ReadOnlyAccess</code> policy, and this one, which denies reading objects, table
        items, messages, log events and Secrets Manager values. If these credentials also read states whose keys lack{" "}
        <code>.tfstate</code>, add those keys to the last two statements.
      </PolicyOffer>
      <PolicyOffer access="read" title="The least IAM policy for quick scans">
        Only the calls that a quick scan makes. With it, other resource types stay unchecked.
      </PolicyOffer>
    </div>
  );
}
