import type { Metadata } from "next";
import type { ReactNode } from "react";
import { type PageProps, Preload } from "@/app/preload";
import { ReviewsScreen } from "@/components/reviews/reviews-screen";

export const metadata: Metadata = { title: "Reviews" };

export default async function ReviewsPage({ params }: PageProps<"id">): Promise<ReactNode> {
  const { id } = await params;
  const reviews = { repositoryId: id, state: "open", offset: 0 } as const;
  return (
    <Preload queries={{ repository: { id }, reviewSettings: { id }, reviews }}>
      <ReviewsScreen id={id} />
    </Preload>
  );
}
