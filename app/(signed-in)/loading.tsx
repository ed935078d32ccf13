import type { ReactNode } from "react";
import { Card, Page } from "@/components/ui/page";
import { Skeleton } from "@/components/ui/states";

export default function Loading(): ReactNode {
  return (
    <Page>
      <div className="h-7 w-48 animate-pulse rounded bg-line/70" />
      <Card flush>
        <Skeleton rows={8} />
      </Card>
    </Page>
  );
}
