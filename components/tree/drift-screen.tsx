"use client";

import type { ReactNode } from "react";
import { ScanAllButton } from "../scans/scan-button";
import { NoStacks } from "../stacks/no-stacks";
import { PageHeader } from "../ui/page";
import { Explorer, ExplorerPage } from "./explorer";

export function DriftScreen(): ReactNode {
  return (
    <ExplorerPage>
      <PageHeader title="Drift" actions={<ScanAllButton />} />
      <Explorer empty={<NoStacks />} />
    </ExplorerPage>
  );
}
