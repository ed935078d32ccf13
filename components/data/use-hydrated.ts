import { useSyncExternalStore } from "react";

const never = (): (() => void) => () => {};

/** False on the server, and while React takes over the server's HTML, when a render must match that HTML. */
export function useHydrated(): boolean {
  return useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
}
