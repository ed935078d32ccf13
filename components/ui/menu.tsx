"use client";

import { DropdownMenu } from "radix-ui";
import type { ReactElement, ReactNode } from "react";

export const POPUP = "z-50 min-w-44 rounded-lg border bg-surface p-1 shadow-lg";
export const POPUP_ITEM =
  "flex cursor-pointer items-center gap-2 rounded px-2 py-1.5 outline-none data-highlighted:bg-sunken data-[selected=true]:bg-sunken";

export interface MenuItem {
  label: string;
  icon?: ReactNode;
  /** A file to download. */
  href?: string;
  onSelect?: () => void;
}

export function Menu({ trigger, items }: { trigger: ReactElement; items: MenuItem[] }): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="end"
          sideOffset={4}
          collisionPadding={8}
          className={`${POPUP} max-h-80 overflow-y-auto`}
        >
          {items.map(({ label, icon, href, onSelect }, index) => (
            <DropdownMenu.Item key={index} asChild={href !== undefined} onSelect={onSelect} className={POPUP_ITEM}>
              {href ? (
                <a href={href}>
                  {icon}
                  {label}
                </a>
              ) : (
                <>
                  {icon}
                  {label}
                </>
              )}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
