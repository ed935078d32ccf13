import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { StacksScreen } from "@/components/stacks/stacks-screen";

export const metadata: Metadata = { title: "Stacks" };

export default function StacksPage(): ReactNode {
  return (
    <Preload queries={{ stacks: { offset: 0 } }}>
      <StacksScreen />
    </Preload>
  );
}
