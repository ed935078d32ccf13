import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { DriftScreen } from "@/components/tree/drift-screen";

export const metadata: Metadata = { title: "Drift" };

export default function DriftPage(): ReactNode {
  return (
    <Preload queries={{}}>
      <DriftScreen />
    </Preload>
  );
}
