"use client";

import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { useServerQuery } from "../data/use-server-query";
import { plural } from "../ui/format";
import { Page } from "../ui/page";
import { Loaded } from "../ui/states";
import { LinkTabs } from "../ui/tabs";

export type Repository = OutputOf<"repository">;

interface FrameProps {
  id: string;
  actions?: (repository: Repository) => ReactNode;
  children: (repository: Repository) => ReactNode;
}

/** The header and tabs that a repository's pages share. */
export function RepositoryFrame({ id, actions, children }: FrameProps): ReactNode {
  return (
    <Loaded query={useServerQuery("repository", { id })}>
      {(repository) => (
        <Page
          title={repository.name}
          back={{ href: "/repositories", label: "Repositories" }}
          description={
            <>
              <code className="text-xs">{repository.branch}</code> · {plural(repository.stacks.length, "stack")}
            </>
          }
          actions={actions?.(repository)}
        >
          <LinkTabs
            label="Repository"
            tabs={[
              [`/repositories/${id}`, "Stacks"],
              [`/repositories/${id}/reviews`, "Reviews"],
              [`/repositories/${id}/pipeline`, "Pipeline"],
            ]}
          />
          {children(repository)}
        </Page>
      )}
    </Loaded>
  );
}
