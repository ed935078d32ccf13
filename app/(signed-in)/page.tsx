import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { OverviewScreen } from "@/components/overview/overview-screen";

export const metadata: Metadata = { title: "Overview" };

export default function OverviewPage(): ReactNode {
  return (
    <Preload queries={{ overview: {} }}>
      <OverviewScreen />
    </Preload>
  );
}
