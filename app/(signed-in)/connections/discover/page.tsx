import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { DiscoverScreen } from "@/components/connections/discover-screen";

export const metadata: Metadata = { title: "Discover stacks" };

export default function DiscoverStacksPage(): ReactNode {
  return (
    <Preload queries={{ accounts: {}, backends: {}, repositories: {} }}>
      <DiscoverScreen />
    </Preload>
  );
}
