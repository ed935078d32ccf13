import type { Metadata } from "next";
import type { ReactNode } from "react";
import { type PageProps, Preload } from "@/app/preload";
import { AccountScreen } from "@/components/connections/account-screen";

export const metadata: Metadata = { title: "Account" };

export default async function AccountPage({ params }: PageProps<"id">): Promise<ReactNode> {
  const { id } = await params;
  return (
    <Preload queries={{ accounts: {}, accountEvents: { id }, eventSetup: { id } }}>
      <AccountScreen id={id} />
    </Preload>
  );
}
