import type { ReactNode } from "react";
import { Preload } from "@/app/preload";
import { signedInUser } from "@/app/session";
import { ViewerProvider } from "@/components/data/viewer";
import { Shell } from "@/components/shell/shell";
import { server } from "@/lib/server/handle";

export default async function SignedInLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  return (
    <ViewerProvider actor={await signedInUser()}>
      <Preload queries={{ accountNames: {}, scanActivity: {} }}>
        <Shell sandbox={server().isSandbox()}>{children}</Shell>
      </Preload>
    </ViewerProvider>
  );
}
