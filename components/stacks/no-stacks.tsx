"use client";

import { Layers } from "lucide-react";
import type { ReactNode } from "react";
import { useCan } from "../data/viewer";
import { ButtonLink } from "../ui/button";
import { Empty } from "../ui/states";

export function NoStacks(): ReactNode {
  const isAdmin = useCan("administer");
  return (
    <Empty
      icon={<Layers />}
      title="No stacks yet"
      action={
        isAdmin && (
          <ButtonLink href="/connections" variant="primary">
            Connect your infrastructure
          </ButtonLink>
        )
      }
    >
      {isAdmin
        ? "Add a cloud account, the place where your states live, and your repository. Suture finds the stacks from there."
        : "None is registered, or your role covers none. Ask an admin."}
    </Empty>
  );
}
