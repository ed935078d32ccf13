import type { Metadata } from "next";
import type { ReactNode } from "react";
import { type PageProps, Preload } from "@/app/preload";
import { ScanScreen } from "@/components/scans/scan-screen";

export const metadata: Metadata = { title: "Scan" };

export default async function ScanPage({ params }: PageProps<"id">): Promise<ReactNode> {
  const { id } = await params;
  return (
    <Preload queries={{ scan: { id } }}>
      <ScanScreen id={id} />
    </Preload>
  );
}
