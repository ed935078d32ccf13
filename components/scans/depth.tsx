import type { ReactNode } from "react";
import type { ReachedDepth } from "@/lib/server/scans/view";
import type { Depth } from "@/lib/stack/types";
import { Badge } from "../ui/badge";

export const DEPTH_TEXTS: Record<Depth, { label: string; about: string }> = {
  quick: {
    label: "Quick scan",
    about: "The main fields of common resource types, in seconds. Other types stay unchecked.",
  },
  full: {
    label: "Full scan",
    about:
      "Every attribute of every type, read by the stack’s own providers. None of the repository’s code runs. The credentials need the read policy for full scans.",
  },
  deep: {
    label: "Deep scan",
    about:
      "Terraform’s own plan, for code that Suture cannot evaluate. It is slow, and runs the repository’s code on the worker: anyone who can commit to the deployed ref can then use the worker’s rights and this stack’s credentials.",
  },
};

/** The depth that a scan reached, which can be less than was asked for. */
export function DepthBadge({ reached }: { reached: ReachedDepth | null }): ReactNode {
  if (!reached) return null;
  const { depth, fellBack } = reached;
  if (!fellBack) return <Badge title={DEPTH_TEXTS[depth].about}>{DEPTH_TEXTS[depth].label}</Badge>;
  return <Badge tone="amber">{depth === "quick" ? "Fell back to a quick scan" : "Full scan, partly quick"}</Badge>;
}
