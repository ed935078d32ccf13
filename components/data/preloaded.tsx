"use client";

import { type DehydratedState, HydrationBoundary } from "@tanstack/react-query";
import { createContext, type ReactNode, useContext, useMemo } from "react";

/** The answers that the server rendered this part of the page with, by their query's hash. */
export const PreloadedContext = createContext<ReadonlyMap<string, unknown>>(new Map());

export function Preloaded({ state, children }: { state: DehydratedState; children: ReactNode }): ReactNode {
  const outer = useContext(PreloadedContext);
  const answers = useMemo(
    () => new Map([...outer, ...state.queries.map(({ queryHash, state }) => [queryHash, state.data] as const)]),
    [outer, state],
  );
  return (
    <PreloadedContext value={answers}>
      <HydrationBoundary state={state}>{children}</HydrationBoundary>
    </PreloadedContext>
  );
}
