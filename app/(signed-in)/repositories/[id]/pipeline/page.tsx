import type { Metadata } from "next";
import type { ReactNode } from "react";
import { type PageProps, Preload } from "@/app/preload";
import { PipelineScreen } from "@/components/repositories/pipeline-screen";

export const metadata: Metadata = { title: "Pipeline" };

export default async function PipelinePage({ params }: PageProps<"id">): Promise<ReactNode> {
  const { id } = await params;
  return (
    <Preload queries={{ repository: { id }, pipelineAudit: { id } }}>
      <PipelineScreen id={id} />
    </Preload>
  );
}
