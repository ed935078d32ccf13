import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { SharesScreen } from "@/components/shares/shares-screen";

export const metadata: Metadata = { title: "Shared links" };

export default function SharedLinksPage(): ReactNode {
  return (
    <Preload queries={{ shares: { offset: 0 } }}>
      <SharesScreen />
    </Preload>
  );
}
