"use client";

import clsx from "clsx";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import type { Options } from "./fields";

/** On a phone the current tab may lie beyond the edge. */
function bringIntoView(tab: HTMLAnchorElement | null): void {
  const bar = tab?.parentElement;
  if (bar) bar.scrollLeft += Math.max(0, tab.getBoundingClientRect().right - bar.getBoundingClientRect().right);
}

/** Tabs that are pages. */
export function LinkTabs({ label, tabs }: { label: string; tabs: Options }): ReactNode {
  const path = usePathname();
  return (
    <nav aria-label={label} className="flex shrink-0 gap-5 overflow-x-auto shadow-[inset_0_-1px_var(--color-line)]">
      {tabs.map(([href, text]) => (
        <Link
          key={href}
          href={href}
          ref={path === href ? bringIntoView : undefined}
          aria-current={path === href ? "page" : undefined}
          className={clsx(
            "border-b-2 pb-2 font-medium whitespace-nowrap -outline-offset-2",
            path === href ? "border-accent" : "border-transparent text-muted hover:text-ink",
          )}
        >
          {text}
        </Link>
      ))}
    </nav>
  );
}

export function Segmented({
  label,
  options,
  value,
  onChange,
}: {
  label: string;
  options: Options;
  value: string;
  onChange: (value: string) => void;
}): ReactNode {
  return (
    <div
      role="group"
      aria-label={label}
      className="inline-flex h-8 max-w-full shrink-0 overflow-x-auto rounded-md border bg-sunken p-0.5"
    >
      {options.map(([option, text]) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          onClick={() => onChange(option)}
          className={clsx(
            "rounded px-2.5 font-medium whitespace-nowrap",
            option === value ? "bg-surface shadow-xs" : "text-muted hover:text-ink",
          )}
        >
          {text}
        </button>
      ))}
    </div>
  );
}
