import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { AllScansScreen } from "@/components/scans/scan-history";

export const metadata: Metadata = { title: "All scans" };

export default function AllScansPage(): ReactNode {
  return (
    <Preload queries={{ scans: { offset: 0 } }}>
      <AllScansScreen />
    </Preload>
  );
}
