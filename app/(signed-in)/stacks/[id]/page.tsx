import type { Metadata } from "next";
import type { ReactNode } from "react";
import { type PageProps, Preload } from "@/app/preload";
import { StackScreen } from "@/components/stacks/stack-screen";

export const metadata: Metadata = { title: "Stack" };

export default async function StackPage({ params }: PageProps<"id">): Promise<ReactNode> {
  const { id } = await params;
  return (
    <Preload queries={{ stack: { id } }}>
      <StackScreen id={id} />
    </Preload>
  );
}
