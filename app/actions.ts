"use server";

import { parseSetCookieHeader, toCookieOptions } from "better-auth/cookies";
import { cookies, headers } from "next/headers";
import type { Result } from "@/lib/server/dispatch";
import { CLIENT_HEADER, server } from "@/lib/server/handle";
import { visitor } from "./session";

/** Runs any action of `lib/server/registry.ts` as the signed-in user. The action checks access and input itself. */
export async function runAction(name: string, input: unknown): Promise<Result<unknown>> {
  return server().dispatch("action", name, await visitor(), input);
}

function settingCookies(work: () => Promise<string[]>): Promise<Result<void>> {
  return server().attempt(async () => {
    const jar = await cookies();
    for (const header of await work()) {
      for (const [name, attributes] of parseSetCookieHeader(header))
        jar.set(name, attributes.value, toCookieOptions(attributes));
    }
  });
}

export async function signIn(input: unknown): Promise<Result<void>> {
  return settingCookies(async () => server().signIn(input, (await headers()).get(CLIENT_HEADER) ?? "unknown"));
}

export async function acceptInvitation(input: unknown): Promise<Result<void>> {
  return settingCookies(() => server().acceptInvitation(input));
}

export async function signOut(): Promise<Result<void>> {
  return settingCookies(async () => server().endSession(await headers()));
}
