"use client";

import type { ReactNode } from "react";
import type { Permission } from "@/lib/server/access/roles";
import { OpenSurgeryLink, RepairButton } from "../surgeries/repair-button";
import type { Finding } from "./finding-state";
import { IgnoreButton } from "./triage";

/** What can be done about one finding, wherever it is shown. */
export function FindingActions({ finding, permissions }: { finding: Finding; permissions: Permission[] }): ReactNode {
  return (
    <>
      {finding.state === "open" && permissions.includes("finding:triage") && <IgnoreButton ids={[finding.id]} />}
      <OpenSurgeryLink finding={finding} />
      {permissions.includes("surgery:request") && <RepairButton findings={[finding]} />}
    </>
  );
}
