import clsx from "clsx";
import type { ReactNode } from "react";

export const TONES = {
  gray: "text-muted",
  red: "text-red",
  orange: "text-orange",
  amber: "text-amber",
  green: "text-green",
  blue: "text-blue",
  violet: "text-violet",
  accent: "text-accent",
};
export type Tone = keyof typeof TONES;

export function Badge({
  tone = "gray",
  title,
  children,
}: {
  tone?: Tone;
  title?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <span
      title={title}
      className={clsx(
        "tinted inline-flex h-5 shrink-0 items-center gap-1 rounded px-1.5 text-xs font-medium whitespace-nowrap [&>svg]:size-3",
        TONES[tone],
      )}
    >
      {children}
    </span>
  );
}
