import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { IgnoreRulesScreen } from "@/components/findings/ignore-rules-screen";

export const metadata: Metadata = { title: "Ignore rules" };

export default function IgnoreRulesPage(): ReactNode {
  return (
    <Preload queries={{ ignoreRules: { offset: 0 } }}>
      <IgnoreRulesScreen />
    </Preload>
  );
}
