"use client";

import type { ReactNode } from "react";
import { Doorway } from "@/components/auth/doorway";
import { Button } from "@/components/ui/button";

export default function ErrorPage({ error }: { error: Error & { digest?: string } }): ReactNode {
  return (
    <Doorway
      title="This page could not be shown"
      description={error.digest ? `The server’s log has the details under ${error.digest}.` : "Nothing was changed."}
    >
      <Button onClick={() => location.reload()}>Reload</Button>
    </Doorway>
  );
}
