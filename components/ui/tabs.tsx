"use client";

import clsx from "clsx";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import type { Options } from "./fields";

/** Tabs that are pages. */
export function LinkTabs({ label, tabs }: { label: string; tabs: Options }): ReactNode {
  const path = usePathname();
  return (
    <nav aria-label={label} className="flex shrink-0 flex-wrap gap-x-5 gap-y-2 shadow-[inset_0_-1px_var(--color-line)]">
      {tabs.map(([href, text]) => (
        <Link
          key={href}
          href={href}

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
      className="inline-flex max-w-full shrink-0 flex-wrap rounded-md border bg-sunken p-0.5"
    >
      {options.map(([option, text]) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          onClick={() => onChange(option)}
          className={clsx(
            "min-h-6.5 rounded px-2.5 text-left font-medium wrap-anywhere",
            option === value ? "bg-surface shadow-xs" : "text-muted hover:text-ink",
          )}
        >
          {text}
        </button>
      ))}
    </div>
  );
}
