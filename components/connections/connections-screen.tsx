"use client";

import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { useServerQuery } from "../data/use-server-query";
import { ButtonLink } from "../ui/button";
import { Page } from "../ui/page";
import { AccountsCard } from "./accounts-card";
import { BackendsCard } from "./backends-card";
import { RepositoriesCard } from "./repositories-card";

export function ConnectionsScreen(): ReactNode {
  const hasBackend = Boolean(useServerQuery("backends", {}).data?.length);
  return (
    <Page
      title="Connections"
      description="Credentials are encrypted at rest, and never shown again."
      actions={
        hasBackend && (
          <ButtonLink href="/connections/discover" variant="primary">
            Discover stacks <ArrowRight />
          </ButtonLink>
        )
      }
    >
      <AccountsCard />
      <BackendsCard />
      <RepositoriesCard />
    </Page>
  );
}
