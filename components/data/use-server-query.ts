import { hashKey, useQuery, type UseQueryOptions, type UseQueryResult } from "@tanstack/react-query";
import { useContext } from "react";
import type { InputOf, OutputOf, QueryName } from "@/lib/server/dispatch";
import { PreloadedContext } from "./preloaded";
import { Refusal } from "./refusal";
import { useHydrated } from "./use-hydrated";

export const UNREACHABLE = "Suture's server does not answer. Check that it is running, and try again.";

export async function fetchQuery<Name extends QueryName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
  const response = await fetch(`/api/query/${name}?${new URLSearchParams({ input: JSON.stringify(input) })}`).catch(
    () => undefined,
  );
  if (response?.status === 401)
    location.assign(`/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`);
  const body: unknown = await response?.json().catch(() => undefined);
  if (response?.ok && body !== undefined) return body as OutputOf<Name>;
  const message = (body as { error?: { message: string } } | undefined)?.error?.message;
  throw message && [403, 404].includes(response!.status) ? new Refusal(message) : new Error(message ?? UNREACHABLE);
}

/**
 * Reads a query of `lib/server/registry.ts`. The shell starts fetching before React has taken over the page inside it,
 * so the cache can be ahead of that page's HTML. Until then, this gives only what the server rendered with.
 */
export function useServerQuery<Name extends QueryName>(
  name: Name,
  input: InputOf<Name>,
  options?: Omit<UseQueryOptions<OutputOf<Name>>, "queryKey" | "queryFn">,
): UseQueryResult<OutputOf<Name>> {
  const query = useQuery({ queryKey: [name, input], queryFn: () => fetchQuery(name, input), ...options });
  const preloaded = useContext(PreloadedContext);
  if (useHydrated()) return query;
  return { ...query, data: preloaded.get(hashKey([name, input])), error: null } as UseQueryResult<OutputOf<Name>>;
}

/** Polling options for a query that reads a background task. */
export const WHILE_PENDING = {
  refetchInterval: (query: { state: { data?: { status: string } } }): number | false =>
    query.state.data?.status === "pending" ? 500 : false,
};
