"use client";

import { type ReactNode, useState } from "react";
import type { Access } from "@/lib/clouds/account";
import { useServerQuery } from "../data/use-server-query";
import { CopyButton } from "../ui/copy";
import { Loaded } from "../ui/states";

function Policy({ access, region }: { access: Access; region?: string }): ReactNode {
  return (
    <Loaded query={useServerQuery("awsPolicy", { access, region })}>
      {(policy) => (
        <div className="relative mt-2">
          <pre tabIndex={0} className="max-h-56 overflow-auto rounded-md border bg-canvas p-3 text-xs">
            {policy}
          </pre>
          <span className="absolute top-2 right-4">
            <CopyButton text={policy} />
          </span>
        </div>
      )}
    </Loaded>
  );
}

/** The partition follows the first region typed into the same form. */
export function AwsPolicy({ access }: { access: Access }): ReactNode {
  const [shown, setShown] = useState<{ region?: string }>();
  return (
    <details
      onToggle={({ currentTarget }) => {
        const regions = currentTarget.closest("form")?.querySelector<HTMLInputElement>('[name$="regions"]')?.value;
        setShown(currentTarget.open ? { region: regions?.split(",")[0]?.trim() } : undefined);
      }}
    >
      <summary className="text-xs text-accent">
        The least IAM policy for {access === "read" ? "scans" : "reverts"}
      </summary>
      {access === "write" && (
        <p className="mt-2 text-xs text-muted">
          Beside the policy for scans. Reverting IAM drift amounts to administrator access; leave those actions out if
          you do not want that.
        </p>
      )}
      {shown && <Policy access={access} region={shown.region} />}
    </details>
  );
}
