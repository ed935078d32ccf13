import type { Metadata } from "next";
import type { ReactNode } from "react";
import { type PageProps, Preload } from "@/app/preload";
import { RepositoryScreen } from "@/components/repositories/repository-screen";

export const metadata: Metadata = { title: "Repository" };

export default async function RepositoryPage({ params }: PageProps<"id">): Promise<ReactNode> {
  const { id } = await params;
  return (
    <Preload queries={{ repository: { id } }}>
      <RepositoryScreen id={id} />
    </Preload>
  );
}
