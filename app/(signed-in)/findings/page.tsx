import type { Metadata } from "next";
import type { ReactNode } from "react";
import { type PageProps, Preload } from "@/app/preload";
import { offsetFromUrl } from "@/components/data/search-of";
import { filterFromUrl } from "@/components/findings/filter-from-url";
import { FindingsScreen } from "@/components/findings/findings-screen";

export const metadata: Metadata = { title: "Findings" };

export default async function FindingsPage({ searchParams }: PageProps): Promise<ReactNode> {
  const search = new URLSearchParams(
    Object.entries(await searchParams).flatMap(([name, value]) => [value ?? []].flat().map((item) => [name, item])),
  );
  return (
    <Preload queries={{ findings: { ...filterFromUrl(search), offset: offsetFromUrl(search) } }}>
      <FindingsScreen />
    </Preload>
  );
}
