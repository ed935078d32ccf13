"use client";

import { createContext, type ReactNode, useContext } from "react";
import { type Actor, can, type Permission } from "@/lib/server/access/roles";
import { useServerQuery } from "./use-server-query";

const ViewerContext = createContext<Actor | undefined>(undefined);

export function ViewerProvider({ actor, children }: { actor: Actor; children: ReactNode }): ReactNode {
  return <ViewerContext value={actor}>{children}</ViewerContext>;
}

export function useViewer(): Actor {
  return useContext(ViewerContext)!;
}

/** Only decides what to show; the server decides what is allowed. */
export function useCan(permission: Permission): boolean {
  return can(useViewer(), permission);
}

export function useAccountName(): (cloudId: string) => string {
  const names = useServerQuery("accountNames", {}, { staleTime: 60_000 }).data;
  return (cloudId) => names?.[cloudId] ?? cloudId;
}
