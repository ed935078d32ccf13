import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { SignOnScreen } from "@/components/settings/sign-on-screen";

export const metadata: Metadata = { title: "Single sign-on" };

export default function SingleSignOnPage(): ReactNode {
  return (
    <Preload queries={{ settings: {} }}>
      <SignOnScreen />
    </Preload>
  );
}
