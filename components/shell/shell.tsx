"use client";

import clsx from "clsx";
import { ChevronsUpDown, LogOut, Menu as MenuIcon, Monitor, Moon, Search, Sun } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { signOut } from "@/app/actions";
import { can, ROLES } from "@/lib/server/access/roles";
import { useViewer } from "../data/viewer";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { capitalise } from "../ui/format";
import { Logo } from "../ui/logo";
import { Menu } from "../ui/menu";
import { CommandPalette } from "./command-palette";
import { ConsoleChangeButton } from "./console-change";
import { DESTINATIONS } from "./destinations";
import { ScanActivity } from "./scan-activity";
import { setTheme } from "./theme";

function UserMenu(): ReactNode {
  const { name, grants } = useViewer();
  return (
    <Menu
      items={[
        { label: "Light", icon: <Sun />, onSelect: () => setTheme("light") },
        { label: "Dark", icon: <Moon />, onSelect: () => setTheme("dark") },
        { label: "Match the system", icon: <Monitor />, onSelect: () => setTheme("system") },
        { label: "Sign out", icon: <LogOut />, onSelect: () => void signOut().then(() => location.assign("/sign-in")) },
      ]}
      trigger={
        <button type="button" className="mt-auto flex items-center gap-2 rounded-md p-1.5 text-left hover:bg-sunken">
          <span
            aria-hidden
            className="tinted grid size-7 shrink-0 place-items-center rounded-full text-xs font-semibold text-accent uppercase"
          >
            {[...name][0]}
          </span>
          <span className="min-w-0 flex-1">
            <span className="block truncate font-medium">{name}</span>
            <span className="block text-xs text-muted">
              {capitalise(ROLES.findLast((role) => grants.some((grant) => grant.role === role)) ?? "no role")}
            </span>
          </span>
          <ChevronsUpDown className="text-muted" />
        </button>
      }
    />
  );
}

export function Shell({ sandbox, children }: { sandbox: boolean; children: ReactNode }): ReactNode {
  const viewer = useViewer();
  const section = `/${usePathname().split("/")[1]}`.replace("/scans", "/stacks").replace("/reviews", "/repositories");
  const [paletteOpen, setPaletteOpen] = useState(false);
  const [menuOpen, setMenuOpen] = useState(false);

  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== "k" || !(event.metaKey || event.ctrlKey)) return;
      event.preventDefault();
      setPaletteOpen((open) => !open);
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  return (
    <div className="min-h-dvh md:grid md:grid-cols-[14rem_minmax(0,1fr)]">
      <a href="#content" className="fixed -top-20 left-2 z-50 rounded bg-surface px-3 py-2 focus:top-2">
        Skip to the content
      </a>
      <aside className="flex flex-col gap-3 border-b bg-surface p-2.5 md:sticky md:top-0 md:h-dvh md:border-r md:border-b-0">
        <div className="flex items-center gap-2 px-1.5 md:pt-2">
          <Link href="/" className="flex">
            <Logo />
          </Link>
          {sandbox && (
            <Badge tone="violet" title="An emulated cloud. Nothing here is kept.">
              Sandbox
            </Badge>
          )}
          <span className="ml-auto md:hidden">
            <Button
              variant="quiet"
              aria-label="Menu"
              aria-expanded={menuOpen}
              icon={<MenuIcon />}
              onClick={() => setMenuOpen(!menuOpen)}
            />
          </span>
        </div>
        <div className={clsx("flex-1 flex-col gap-3 md:flex", menuOpen ? "flex" : "hidden")}>
          <button
            type="button"
            onClick={() => setPaletteOpen(true)}
            className="flex h-8 items-center gap-2 rounded-md border bg-canvas px-2 text-muted hover:text-ink"
          >
            <Search /> Search <kbd className="ml-auto font-sans text-xs">Ctrl K</kbd>
          </button>
          <nav aria-label="Main" className="flex flex-col gap-0.5">
            {DESTINATIONS.filter(({ permission }) => can(viewer, permission)).map(({ href, label, icon, badge }) => (
              <Link
                key={href}
                href={href}
                prefetch={false}
                onClick={() => setMenuOpen(false)}
                aria-current={href === section ? "page" : undefined}
                className={clsx(
                  "flex h-8 items-center gap-2.5 rounded-md px-2 font-medium",
                  href === section ? "bg-sunken [&>svg]:text-accent" : "text-muted hover:bg-sunken/60 hover:text-ink",
                )}
              >
                {icon}
                <span className="flex-1">{label}</span>
                {badge}
              </Link>
            ))}
          </nav>
          {sandbox && can(viewer, "scan:run") && <ConsoleChangeButton />}
          <UserMenu />
        </div>
      </aside>
      <main id="content" className="min-w-0">
        {children}
      </main>
      <ScanActivity />
      <CommandPalette open={paletteOpen} onOpenChange={setPaletteOpen} />
    </div>
  );
}
