import { headers } from "next/headers";
import { redirect } from "next/navigation";
import { cache } from "react";
import type { Actor } from "@/lib/server/access/roles";
import { PATH_HEADER, server } from "@/lib/server/handle";

export const visitor = cache(async (): Promise<Actor | undefined> => {
  const requestHeaders = await headers();
  return server().sessionActor(requestHeaders);
});

export async function redirectToSignIn(): Promise<never> {
  const path = (await headers()).get(PATH_HEADER)?.replace(/[?&]_rsc=[^&]*/, "") ?? "/";
  redirect(path === "/" ? "/sign-in" : `/sign-in?${new URLSearchParams({ next: path })}`);
}

export async function signedInUser(): Promise<Actor> {
  return (await visitor()) ?? redirectToSignIn();
}
