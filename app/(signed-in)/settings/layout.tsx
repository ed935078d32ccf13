import type { ReactNode } from "react";
import { AdminOnly } from "@/components/shell/admin-only";
import { Page } from "@/components/ui/page";
import { LinkTabs } from "@/components/ui/tabs";

const TABS = [
  ["/settings", "People"],
  ["/settings/sign-on", "Single sign-on"],
  ["/settings/tokens", "API tokens"],
  ["/settings/notifications", "Notifications"],
  ["/settings/providers", "Providers"],
  ["/settings/severity", "Severity"],
  ["/settings/surgery", "Surgery"],
  ["/settings/retention", "Retention"],
  ["/settings/audit", "Audit log"],
] as const;

export default function SettingsLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <AdminOnly title="Settings">
      <Page title="Settings">
        <LinkTabs label="Settings" tabs={TABS} />
        {children}
      </Page>
    </AdminOnly>
  );
}
