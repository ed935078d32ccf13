import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { PeopleScreen } from "@/components/settings/people-screen";

export const metadata: Metadata = { title: "People" };

export default function PeoplePage(): ReactNode {
  return (
    <Preload queries={{ people: {} }}>
      <PeopleScreen />
    </Preload>
  );
}
