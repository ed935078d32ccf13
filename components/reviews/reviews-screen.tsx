"use client";

import { GitPullRequest } from "lucide-react";
import type { ReactNode } from "react";
import type { OutputOf } from "@/lib/server/dispatch";
import { PagedTable } from "../data/tables";
import { useServerQuery } from "../data/use-server-query";
import { useUrlState } from "../data/use-url-state";
import { useCan } from "../data/viewer";
import { RepositoryFrame } from "../repositories/repository-frame";
import { plural } from "../ui/format";
import { Card } from "../ui/page";
import { Empty, Loaded, Notice } from "../ui/states";
import { Segmented } from "../ui/tabs";
import { Time } from "../ui/time";
import { RequestTitle } from "./request-title";
import { SettingsDialog } from "./settings-dialog";
import { Verdict } from "./verdict";

type Settings = OutputOf<"reviewSettings">;

const REFRESH_MS = 5000;

function Trouble({ settings: { enabled, problem, pausedUntil } }: { settings: Settings }): ReactNode {
  if (problem) {
    return (
      <Notice
        tone={enabled ? "red" : "blue"}
        title={enabled ? "Requests are not being reviewed" : "Before reviews can be turned on"}
      >
        {problem}
      </Notice>
    );
  }
  return (
    pausedUntil && (
      <Notice tone="amber" title="The token has reached the forge’s rate limit">
        Reviews go on <Time at={pausedUntil} />.
      </Notice>
    )
  );
}

function Requests({ id, settings }: { id: string; settings: Settings }): ReactNode {
  const [search, update] = useUrlState();
  const state = search.get("state") === "ended" ? "ended" : "open";
  const isAdmin = useCan("administer");
  const { enabled, polledAt, hasWebhook, forge } = settings;
  const requests = forge === "gitlab" ? "Merge requests" : "Pull requests";
  const empty =
    state === "open" && !enabled ? (
      <Empty icon={<GitPullRequest />} title="Reviews are off">
        Suture can warn on a request whose apply would undo a change that someone made in the cloud.
        {!isAdmin && " An admin can turn that on."}
      </Empty>
    ) : (
      <Empty icon={<GitPullRequest />} title={state === "open" ? "No open requests" : "No merged or closed requests"} />
    );
  return (
    <Card
      flush
      title={requests}
      description={
        polledAt && (
          <>
            Last checked <Time at={polledAt} />.{!hasWebhook && " With a webhook, a review starts at once."}
          </>
        )
      }
      actions={
        <Segmented
          label="Requests"
          value={state}
          onChange={(next) => update({ state: next === "open" ? undefined : next, offset: undefined })}
          options={[
            ["open", "Open"],
            ["ended", "Merged or closed"],
          ]}
        />
      }
    >
      <PagedTable
        stacked
        query="reviews"
        input={{ repositoryId: id, state }}
        refetchInterval={REFRESH_MS}
        empty={empty}
        columns={[
          { head: "Request", cell: (review) => <RequestTitle request={review} /> },
          { head: "Review", cell: (review) => <Verdict review={review} /> },
          {
            head: "Stacks",
            cell: ({ stackNames }) =>
              stackNames.length > 2 ? plural(stackNames.length, "stack") : stackNames.join(", ") || "–",
          },
          {
            head: "Reviewed",
            className: "text-muted",
            cell: ({ reviewedAt }) => (reviewedAt ? <Time at={reviewedAt} /> : "–"),
          },
        ]}
      />
    </Card>
  );
}

export function ReviewsScreen({ id }: { id: string }): ReactNode {
  const query = useServerQuery("reviewSettings", { id }, { refetchInterval: REFRESH_MS });
  const isAdmin = useCan("administer");
  return (
    <RepositoryFrame id={id} actions={() => isAdmin && query.data && <SettingsDialog id={id} settings={query.data} />}>
      {() => (
        <Loaded query={query}>
          {(settings) => (
            <>
              <Trouble settings={settings} />
              <Requests id={id} settings={settings} />
            </>
          )}
        </Loaded>
      )}
    </RepositoryFrame>
  );
}
