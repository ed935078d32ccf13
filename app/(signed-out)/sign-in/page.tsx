import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import type { PageProps } from "@/app/preload";
import { visitor } from "@/app/session";
import { Doorway } from "@/components/auth/doorway";
import { SignInForm } from "@/components/auth/sign-in-form";
import { buttonClass } from "@/components/ui/button";
import { Notice } from "@/components/ui/states";
import { server } from "@/lib/server/handle";
import { localPath } from "@/lib/server/people/local-path";

export const metadata: Metadata = { title: "Sign in" };

export default async function SignInPage({ searchParams }: PageProps): Promise<ReactNode> {
  const search = await searchParams;
  const next = localPath(search.next?.toString());
  if (await visitor()) redirect(next);
  if (await server().needsFirstAdmin()) {
    return (
      <Doorway
        title="Make the first admin"
        description="Open the one-time link that Suture printed when it started. Restarting prints a new one."
      />
    );
  }
  const problem = server().signInProblem(search.problem?.toString());
  return (
    <Doorway title="Sign in">
      {problem && <Notice tone="red">{problem}</Notice>}
      {(await server().oidcEnabled()) && (
        <a href={`/api/oidc/start?${new URLSearchParams({ next })}`} className={buttonClass()}>
          Continue with single sign-on
        </a>
      )}
      <SignInForm next={next} />
    </Doorway>
  );
}
