"use client";

import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../data/use-action";
import { useServerQuery } from "../data/use-server-query";
import { useCan } from "../data/viewer";
import { Button, type ButtonLook } from "../ui/button";

export function ScanButton({ stackId, ...look }: { stackId: string } & ButtonLook): ReactNode {
  const scan = useAction("queueScan");
  const active = useServerQuery("scanActivity", {}).data?.active.some((candidate) => candidate.stackId === stackId);
  return (
    <Button {...look} icon={<RefreshCw />} busy={scan.isPending || active} onClick={() => scan.mutate({ stackId })}>
      {active ? "Scanning" : "Scan now"}
    </Button>
  );
}

export function ScanAllButton(): ReactNode {
  const scan = useAction("queueAllScans");
  return (
    useCan("scan:run") && (
      <Button icon={<RefreshCw />} busy={scan.isPending} onClick={() => scan.mutate({})}>
        Scan all
      </Button>
    )
  );
}
