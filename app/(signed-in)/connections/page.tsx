import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { ConnectionsScreen } from "@/components/connections/connections-screen";

export const metadata: Metadata = { title: "Connections" };

export default function ConnectionsPage(): ReactNode {
  return (
    <Preload queries={{ accounts: {}, backends: {}, repositories: {} }}>
      <ConnectionsScreen />
    </Preload>
  );
}
