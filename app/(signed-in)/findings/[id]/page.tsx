import type { Metadata } from "next";
import type { ReactNode } from "react";
import { type PageProps, Preload } from "@/app/preload";
import { FindingScreen } from "@/components/findings/finding-screen";

export const metadata: Metadata = { title: "Finding" };

export default async function FindingPage({ params }: PageProps<"id">): Promise<ReactNode> {
  const { id } = await params;
  return (
    <Preload queries={{ finding: { id }, findingRepairs: { id }, findingReviews: { id } }}>
      <FindingScreen id={id} />
    </Preload>
  );
}
