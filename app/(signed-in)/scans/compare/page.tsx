import type { Metadata } from "next";
import type { ReactNode } from "react";
import { type PageProps, Preload } from "@/app/preload";
import { CompareScreen } from "@/components/scans/compare-screen";

export const metadata: Metadata = { title: "Compare scans" };

export default async function CompareScansPage({ searchParams }: PageProps): Promise<ReactNode> {
  const { from = "", to = "" } = await searchParams;
  const ids = { from: String(from), to: String(to) };
  return (
    <Preload queries={{ compareScans: ids }}>
      <CompareScreen {...ids} />
    </Preload>
  );
}
