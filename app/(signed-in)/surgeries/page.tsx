import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { SurgeriesScreen } from "@/components/surgeries/surgeries-screen";

export const metadata: Metadata = { title: "Surgeries" };

export default function SurgeriesPage(): ReactNode {
  return (
    <Preload queries={{ surgeriesToDecide: { view: "inbox", offset: 0 } }}>
      <SurgeriesScreen />
    </Preload>
  );
}
