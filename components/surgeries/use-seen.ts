import { useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { runAction } from "@/app/actions";

const EVERY_MS = 120_000;

/** Tells the server that these surgeries are on screen, so that a worker checks that they still hold. */
export function useSeen(ids: (string | undefined)[], version = ""): void {
  const client = useQueryClient();
  const key = ids.filter(Boolean).join(" ");
  useEffect(() => {
    if (!key) return;
    const tell = (): void => {
      if (document.hidden) return;
      // The page's own query reports a server that does not answer.
      runAction("seeSurgeries", { ids: key.split(" ") }).then(
        () => client.invalidateQueries({ predicate: ({ queryKey }) => String(queryKey[0]).startsWith("surger") }),
        () => {},
      );
    };
    tell();
    const timer = setInterval(tell, EVERY_MS);
    document.addEventListener("visibilitychange", tell);
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", tell);
    };
  }, [client, key, version]);
}
