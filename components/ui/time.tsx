"use client";

import { type ReactNode, useEffect, useReducer } from "react";
import { formatDuration, formatUtc } from "./format";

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
    <time dateTime={at} title={formatUtc(at)} className="whitespace-nowrap" suppressHydrationWarning>
      {text}
    </time>
  );
}
