"use client";

import { type ReactNode, useEffect, useReducer } from "react";
import { useHydrated } from "../data/use-hydrated";
import { formatDuration, formatTime } from "./format";

/** The server does not know the viewer's zone, so its HTML is in UTC. */
function useZone(): "UTC" | undefined {
  return useHydrated() ? undefined : "UTC";
}

/** Relative, with the exact time on hover. */
export function Time({ at }: { at: string }): ReactNode {
  const [, refresh] = useReducer((ticks: number) => ticks + 1, 0);
  useEffect(() => {
    const timer = setInterval(refresh, 30_000);
    return () => clearInterval(timer);
  }, []);
  const seconds = (Date.now() - new Date(at).getTime()) / 1000;
  const text =
    seconds < -5 ? `in ${formatDuration(-seconds)}` : seconds < 60 ? "just now" : `${formatDuration(seconds)} ago`;
  return (
    <time dateTime={at} title={formatTime(at, useZone())} className="whitespace-nowrap" suppressHydrationWarning>
      {text}
    </time>
  );
}

/** In the viewer's zone. With `clock`, only the time of day, to the second. */
export function ExactTime({ at, clock }: { at: string; clock?: boolean }): ReactNode {
  const timeZone = useZone();
  const exact = formatTime(at, timeZone);
  return (
    <time dateTime={at} title={clock ? exact : undefined} className="whitespace-nowrap">
      {clock ? new Date(at).toLocaleTimeString("en", { timeZone, hourCycle: "h23" }) : exact}
    </time>
  );
}
