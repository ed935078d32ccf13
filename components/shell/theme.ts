import { useSyncExternalStore } from "react";

export type Theme = "light" | "dark" | "system";

const prefersDark = (): MediaQueryList => matchMedia("(prefers-color-scheme: dark)");

/** A cookie, so that the server renders the next page in the same theme. */
export function setTheme(theme: Theme): void {
  document.cookie = `theme=${theme}; path=/; max-age=31536000; samesite=lax`;
  if (theme === "system") delete document.documentElement.dataset.theme;
  else document.documentElement.dataset.theme = theme;
}

function subscribe(onChange: () => void): () => void {
  const observer = new MutationObserver(onChange);
  const media = prefersDark();
  observer.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  media.addEventListener("change", onChange);
  return () => {
    observer.disconnect();
    media.removeEventListener("change", onChange);
  };
}

export function useIsDark(): boolean {
  const read = (): boolean =>
    (document.documentElement.dataset.theme ?? (prefersDark().matches ? "dark" : "light")) === "dark";
  return useSyncExternalStore(subscribe, read, () => false);
}
