import { dehydrate, QueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Preloaded } from "@/components/data/preloaded";
import type { InputOf, QueryName } from "@/lib/server/dispatch";
import { server } from "@/lib/server/handle";
import { signedInUser } from "./session";

/** Answers a screen's first queries on the server. One that fails is asked again by the screen, which shows why. */
export async function Preload({
  queries,
  children,
}: {
  queries: { [Name in QueryName]?: InputOf<Name> };
  children: ReactNode;
}): Promise<ReactNode> {
  const actor = await signedInUser();
  const client = new QueryClient();
  await Promise.all(
    Object.entries(queries).map(async ([name, input]) => {
      const result = await server().dispatch("query", name, actor, input);
      if (result.ok) client.setQueryData([name, input], result.value);
    }),
  );
  return <Preloaded state={dehydrate(client)}>{children}</Preloaded>;
}

export interface PageProps<Name extends string = never> {
  params: Promise<Record<Name, string>>;
  searchParams: Promise<Record<string, string | string[] | undefined>>;
}
