import type { Metadata } from "next";
import type { ReactNode } from "react";
import { type PageProps, Preload } from "@/app/preload";
import { StackHistoryScreen } from "@/components/stacks/stack-screen";

export const metadata: Metadata = { title: "Stack history" };

export default async function StackHistoryPage({ params }: PageProps<"id">): Promise<ReactNode> {
  const { id } = await params;
  return (
    <Preload queries={{ stack: { id }, scans: { stackId: id, offset: 0 } }}>
      <StackHistoryScreen id={id} />
    </Preload>
  );
}
