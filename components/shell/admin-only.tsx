"use client";

import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { useCan } from "../data/viewer";
import { Card, Page } from "../ui/page";
import { Empty } from "../ui/states";

/** Spares others a page of forms that the server would refuse. */
export function AdminOnly({ title, children }: { title: string; children: ReactNode }): ReactNode {
  if (useCan("administer")) return children;
  return (
    <Page title={title}>
      <Card>
        <Empty icon={<Lock />} title="Only an admin can open this page" />
      </Card>
    </Page>
  );
}
