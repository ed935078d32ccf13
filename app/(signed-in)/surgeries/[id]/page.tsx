import type { Metadata } from "next";
import type { ReactNode } from "react";
import { type PageProps, Preload } from "@/app/preload";
import { SurgeryScreen } from "@/components/surgeries/surgery-screen";

export const metadata: Metadata = { title: "Surgery" };

export default async function SurgeryPage({ params }: PageProps<"id">): Promise<ReactNode> {
  const { id } = await params;
  return (
    <Preload queries={{ surgery: { id } }}>
      <SurgeryScreen id={id} />
    </Preload>
  );
}
