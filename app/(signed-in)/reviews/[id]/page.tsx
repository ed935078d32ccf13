import type { Metadata } from "next";
import type { ReactNode } from "react";
import { type PageProps, Preload } from "@/app/preload";
import { ReviewScreen } from "@/components/reviews/review-screen";

export const metadata: Metadata = { title: "Review" };

export default async function ReviewPage({ params }: PageProps<"id">): Promise<ReactNode> {
  const { id } = await params;
  return (
    <Preload queries={{ review: { id } }}>
      <ReviewScreen id={id} />
    </Preload>
  );
}
