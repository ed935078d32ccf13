import { useState } from "react";
import type { Finding } from "./finding-state";

interface Ticked {
  /** On any page, each as it was last shown. */
  chosen: Finding[];
  isTicked(id: string): boolean;
  tick(findings: Finding[], isOn: boolean): void;
  clear(): void;
}

/** A selection that lasts from page to page, and ends when `filterKey` changes. */
export function useTicked(shown: Finding[], filterKey: string): Ticked {
  const [state, setState] = useState({ filterKey, findings: new Map<string, Finding>() });
  const clear = (): void => setState({ filterKey, findings: new Map() });
  if (state.filterKey !== filterKey) clear();
  return {
    chosen: [...state.findings.values()].map((finding) => shown.find(({ id }) => id === finding.id) ?? finding),
    isTicked: (id) => state.findings.has(id),
    tick(given, isOn) {
      const findings = new Map(state.findings);
      for (const finding of given) {
        if (isOn) findings.set(finding.id, finding);
        else findings.delete(finding.id);
      }
      setState({ filterKey, findings });
    },
    clear,
  };
}
