import type { Metadata } from "next";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import type { PageProps } from "@/app/preload";
import { redirectToSignIn, visitor } from "@/app/session";
import { SharedReport } from "@/components/shares/shared-report";
import { pageOfDigest } from "@/lib/report/digest-page";
import { server } from "@/lib/server/handle";

export const metadata: Metadata = { title: "Shared report", referrer: "no-referrer" };

export default async function SharePage({ params, searchParams }: PageProps<"token">): Promise<ReactNode> {
  const actor = await visitor();
  const { offset } = await searchParams;
  const share = await server().openShare((await params).token, actor, { count: offset === undefined });
  if (share.state === "gone") notFound();
  if (share.state === "needs-sign-in") return redirectToSignIn();
  return (
    <SharedReport {...pageOfDigest(share.digest, Number(offset) || 0)} expiresAt={share.expiresAt.toISOString()} />
  );
}
