import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { TokensScreen } from "@/components/settings/tokens-screen";

export const metadata: Metadata = { title: "API tokens" };

export default function ApiTokensPage(): ReactNode {
  return (
    <Preload queries={{ apiTokens: {} }}>
      <TokensScreen />
    </Preload>
  );
}
