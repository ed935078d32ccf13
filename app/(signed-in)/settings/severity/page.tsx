import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { SeverityScreen } from "@/components/settings/severity-screen";

export const metadata: Metadata = { title: "Severity" };

export default function SeverityPage(): ReactNode {
  return (
    <Preload queries={{ severityRules: {} }}>
      <SeverityScreen />
    </Preload>
  );
}
