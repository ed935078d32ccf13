import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { searchOf, type UrlChanges } from "../data/search-of";
import { buttonClass } from "../ui/button";

export function CsvButton({ path, filter }: { path: string; filter: UrlChanges }): ReactNode {
  return (
    <a href={path + searchOf(filter)} className={buttonClass()}>
      <Download /> Export CSV
    </a>
  );
}
