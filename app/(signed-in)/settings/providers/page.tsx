import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { ProvidersScreen } from "@/components/settings/providers-screen";

export const metadata: Metadata = { title: "Providers" };

export default function ProvidersPage(): ReactNode {
  return (
    <Preload queries={{ allowedProviders: {} }}>
      <ProvidersScreen />
    </Preload>
  );
}
