import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { SurgerySettingsScreen } from "@/components/settings/surgery-settings-screen";

export const metadata: Metadata = { title: "Surgery" };

export default function SurgerySettingsPage(): ReactNode {
  return (
    <Preload queries={{ surgerySettings: {} }}>
      <SurgerySettingsScreen />
    </Preload>
  );
}
