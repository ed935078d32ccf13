import type { ResourceResult } from "./types";

/** It is in sync as far as the scan looked, and the scan did not look at all of it. */
export function isInSyncInPart({ status, notCompared, notChecked, fellBack }: ResourceResult): boolean {
  return status === "in-sync" && Boolean(notCompared || notChecked || fellBack);
}

/** What the scan left out of a resource that it read, as sentences. */
export function gapsOf({ status, notCompared, notChecked = {}, fellBack }: ResourceResult): string[] {
  return [
    ...(fellBack && status !== "unchecked" ? ["Its provider did not read it, so it had only a quick scan."] : []),
    ...(notCompared ? [`Not compared: ${notCompared.join(", ")}.`] : []),
    ...Object.entries(notChecked).map(([field, why]) => `${field} was not checked: ${why}`),
  ];
}
