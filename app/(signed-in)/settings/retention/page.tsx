import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { RetentionScreen } from "@/components/settings/retention-screen";

export const metadata: Metadata = { title: "Retention" };

export default function RetentionPage(): ReactNode {
  return (
    <Preload queries={{ settings: {} }}>
      <RetentionScreen />
    </Preload>
  );
}
