import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { ChangesScreen } from "@/components/audit/changes-screen";

export const metadata: Metadata = { title: "Change report" };

export default function ChangesPage(): ReactNode {
  return (
    <Preload queries={{ changeLabels: {} }}>
      <ChangesScreen />
    </Preload>
  );
}
