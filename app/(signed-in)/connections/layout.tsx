import type { ReactNode } from "react";
import { AdminOnly } from "@/components/shell/admin-only";

export default function ConnectionsLayout({ children }: { children: ReactNode }): ReactNode {
  return <AdminOnly title="Connections">{children}</AdminOnly>;
}
