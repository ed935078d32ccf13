import type { Metadata } from "next";
import type { ReactNode } from "react";
import { type PageProps, Preload } from "@/app/preload";
import { TimelineScreen } from "@/components/stacks/timeline-screen";

export const metadata: Metadata = { title: "Stack timeline" };

export default async function TimelinePage({ params }: PageProps<"id">): Promise<ReactNode> {
  const { id } = await params;
  return (
    <Preload queries={{ stack: { id }, timeline: { stackId: id, offset: 0 } }}>
      <TimelineScreen id={id} />
    </Preload>
  );
}
