"use client";

import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { searchOf, type UrlChanges } from "../data/search-of";
import { Button } from "../ui/button";
import { Menu } from "../ui/menu";

const FORMATS = { json: "JSON", csv: "CSV", md: "Markdown", sarif: "SARIF" };

export function ExportMenu({ path, search }: { path: string; search?: UrlChanges }): ReactNode {
  const items = Object.entries(FORMATS).map(([format, label]) => ({
    label,
    href: path + searchOf({ ...search, format }),
  }));
  return <Menu items={items} trigger={<Button icon={<Download />}>Export</Button>} />;
}
