import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { type PageProps, Preload } from "@/app/preload";
import { signedInUser } from "@/app/session";
import { StackScreen } from "@/components/stacks/stack-screen";
import type { OutputOf } from "@/lib/server/dispatch";
import { server } from "@/lib/server/handle";

export const metadata: Metadata = { title: "Stack" };

export default async function StackPage({ params }: PageProps<"id">): Promise<ReactNode> {
  const { id } = await params;
  const found = await server().dispatch("query", "stack", await signedInUser(), { id });
  const stack = found.ok ? (found.value as OutputOf<"stack">) : undefined;
  // An audit has no resources. Its page is its repository's.
  if (stack?.kind === "pipeline" && stack.repository) redirect(`/repositories/${stack.repository.id}/pipeline`);
  return (
    <Preload queries={{ stack: { id } }}>
      <StackScreen id={id} />
    </Preload>
  );
}
