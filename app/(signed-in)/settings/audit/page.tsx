import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { AuditScreen } from "@/components/audit/audit-screen";

export const metadata: Metadata = { title: "Audit log" };

export default function AuditLogPage(): ReactNode {
  return (
    <Preload queries={{ auditChoices: {} }}>
      <AuditScreen />
    </Preload>
  );
}
