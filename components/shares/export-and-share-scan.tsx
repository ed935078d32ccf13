import type { ReactNode } from "react";
import type { Permission } from "@/lib/server/access/roles";
import { ExportMenu } from "./export-menu";
import { ShareButton } from "./share-button";

export function ExportAndShareScan({ id, permissions }: { id: string; permissions: Permission[] }): ReactNode {
  return (
    <>
      <ExportMenu path={`/api/v1/scans/${id}/export`} />
      {permissions.includes("share:create") && <ShareButton subject={{ kind: "scan", id }} />}
    </>
  );
}
