import {
  FileClock,
  GitBranch,
  Layers,
  LayoutDashboard,
  Link2,
  ListChecks,
  ListTree,
  Plug,
  Settings,
  Wrench,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Permission } from "@/lib/server/access/roles";
import { AwaitingCount } from "../surgeries/awaiting";

export interface Destination {
  href: string;
  label: string;
  icon: ReactNode;
  permission: Permission;
  /** Shown at the end of the link, such as a count. */
  badge?: ReactNode;
}

/** The sidebar, and the command palette's pages. */
export const DESTINATIONS: Destination[] = [
  { href: "/", label: "Overview", icon: <LayoutDashboard />, permission: "read" },
  { href: "/drift", label: "Drift", icon: <ListTree />, permission: "read" },
  { href: "/findings", label: "Findings", icon: <ListChecks />, permission: "read" },
  { href: "/surgeries", label: "Surgeries", icon: <Wrench />, permission: "read", badge: <AwaitingCount /> },
  { href: "/changes", label: "Change report", icon: <FileClock />, permission: "read" },
  { href: "/stacks", label: "Stacks", icon: <Layers />, permission: "read" },
  { href: "/repositories", label: "Repositories", icon: <GitBranch />, permission: "read" },
  { href: "/shares", label: "Shared links", icon: <Link2 />, permission: "share:create" },
  { href: "/connections", label: "Connections", icon: <Plug />, permission: "administer" },
  { href: "/settings", label: "Settings", icon: <Settings />, permission: "administer" },
];
