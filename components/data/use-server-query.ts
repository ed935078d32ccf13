import { useQuery, type UseQueryOptions, type UseQueryResult } from "@tanstack/react-query";
import type { InputOf, OutputOf, QueryName } from "@/lib/server/dispatch";

export const UNREACHABLE = "Suture's server does not answer. Check that it is running, and try again.";

export async function fetchQuery<Name extends QueryName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
  const response = await fetch(`/api/query/${name}?${new URLSearchParams({ input: JSON.stringify(input) })}`).catch(
    () => undefined,
  );
  if (response?.status === 401)
    location.assign(`/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`);
  const body: unknown = await response?.json().catch(() => undefined);
  if (response?.ok && body !== undefined) return body as OutputOf<Name>;
  throw new Error((body as { error?: { message: string } } | undefined)?.error?.message ?? UNREACHABLE);
}

/** Reads a query of `lib/server/registry.ts`. */
export function useServerQuery<Name extends QueryName>(
  name: Name,
  input: InputOf<Name>,
  options?: Omit<UseQueryOptions<OutputOf<Name>>, "queryKey" | "queryFn">,
): UseQueryResult<OutputOf<Name>> {
  return useQuery({ queryKey: [name, input], queryFn: () => fetchQuery(name, input), ...options });
}

/** Polling options for a query that reads a background task. */
export const WHILE_PENDING = {
  refetchInterval: (query: { state: { data?: { status: string } } }): number | false =>
    query.state.data?.status === "pending" ? 500 : false,
};
