import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import type { PageProps } from "@/app/preload";
import { visitor } from "@/app/session";
import { Doorway } from "@/components/auth/doorway";
import { WelcomeForm } from "@/components/auth/welcome-form";
import { ButtonLink } from "@/components/ui/button";
import { server } from "@/lib/server/handle";

export const metadata: Metadata = { title: "Welcome" };

const WORDS = {
  setup: { title: "Welcome to Suture", description: "Make the first admin. This link works once." },
  invite: { title: "Join Suture", description: "Choose how your name is shown, and a password." },
  reset: { title: "Choose a new password", description: "You will be signed out everywhere else." },
};

export default async function WelcomePage({ params }: PageProps<"token">): Promise<ReactNode> {
  const { token } = await params;
  const invitation = await server().describeInvitation(token);
  if (invitation)
    return (
      <Doorway {...WORDS[invitation.kind]}>
        <WelcomeForm token={token} email={invitation.email} isReset={invitation.kind === "reset"} />
      </Doorway>
    );
  if (await visitor()) redirect("/");
  return (
    <Doorway
      title="This link no longer works"
      description="It was already used, or has expired. Ask an admin for a new one."
    >
      <ButtonLink href="/sign-in">Sign in</ButtonLink>
    </Doorway>
  );
}
