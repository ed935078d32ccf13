import type { Metadata } from "next";
import type { ReactNode } from "react";
import { type PageProps, Preload } from "@/app/preload";
import { StackSettingsScreen } from "@/components/stacks/stack-settings-screen";

export const metadata: Metadata = { title: "Stack settings" };

export default async function StackSettingsPage({ params }: PageProps<"id">): Promise<ReactNode> {
  const { id } = await params;
  return (
    <Preload queries={{ stack: { id }, repositories: {}, accounts: {} }}>
      <StackSettingsScreen id={id} />
    </Preload>
  );
}
