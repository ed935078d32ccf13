"use client";

import { CircleCheck, Database } from "lucide-react";
import type { ReactNode } from "react";
import { useServerQuery, WHILE_PENDING } from "../data/use-server-query";
import { useUrlState } from "../data/use-url-state";
import { useAction } from "../data/use-action";
import { ButtonLink, Spinner } from "../ui/button";
import { FieldRow, SelectField } from "../ui/fields";
import { Form } from "../ui/form";
import { Card, Page } from "../ui/page";
import { Empty, Loaded, Notice } from "../ui/states";
import { PairingTable } from "./pairing-table";
import { UnconnectedProviders } from "./unconnected-providers";

function Results({ id, backendId, repositoryId }: { id: string; backendId: string; repositoryId?: string }): ReactNode {
  return (
    <Loaded query={useServerQuery("discovery", { id }, WHILE_PENDING)}>
      {({ error, progress, result }) => {
        if (error)
          return (
            <Notice tone="red" title="Discovery failed">
              {error}
            </Notice>
          );
        if (!result)
          return (
            <Card>
              <Empty icon={<Spinner />} title={progress ?? "Waiting for a worker"} />
            </Card>
          );
        if (result.states.length === 0)
          return (
            <Card>
              <Empty icon={<Database />} title="No states there">
                Check the backend’s prefix or folder.
              </Empty>
            </Card>
          );
        if (result.states.every((state) => state.registeredAs))
          return (
            <>
              <UnconnectedProviders states={result.states} />
              <Card>
                <Empty icon={<CircleCheck />} title="Every state there is registered already" />
              </Card>
            </>
          );
        const broken = result.roots.filter((root) => root.error);
        return (
          <>
            {broken.length > 0 && (
              <Notice tone="amber" title="Some folders could not be read">
                {broken.map(({ dir, error }) => (
                  <p key={dir}>{error}</p>
                ))}
              </Notice>
            )}
            <UnconnectedProviders states={result.states} />
            <PairingTable key={id} discovery={result} backendId={backendId} repositoryId={repositoryId} />
          </>
        );
      }}
    </Loaded>
  );
}

export function DiscoverScreen(): ReactNode {
  const [search, update] = useUrlState();
  const start = useAction("startDiscovery", { quiet: true });
  const backends = useServerQuery("backends", {});
  const repositories = useServerQuery("repositories", {}).data;
  const [task, backendId, repositoryId] = ["task", "backendId", "repositoryId"].map(
    (name) => search.get(name) ?? undefined,
  );
  const discover = async (values: object): Promise<void> => {
    const input = values as { backendId: string; repositoryId?: string };
    update({ repositoryId: undefined, ...input, task: (await start.mutateAsync(input)).id });
  };
  return (
    <Page
      title="Discover stacks"
      description="Suture lists a backend’s states and workspaces, and pairs each with the root module that names it."
      back={{ href: "/connections", label: "Connections" }}
    >
      <Card>
        <Loaded query={backends}>
          {(rows) =>
            rows.length === 0 ? (
              <Empty
                icon={<Database />}
                title="Add a backend first"
                action={
                  <ButtonLink href="/connections" variant="primary">
                    Go to connections
                  </ButtonLink>
                }
              />
            ) : (
              repositories && (
                <Form submit="Discover" variant={task ? "plain" : "primary"} onSubmit={discover}>
                  <FieldRow>
                    <SelectField
                      name="backendId"
                      label="Backend"
                      defaultValue={backendId}
                      options={rows.map(({ id, name }) => [id, name])}
                    />
                    <SelectField
                      name="repositoryId"
                      label="Repository"
                      defaultValue={task && (repositoryId ?? "")}
                      options={[...repositories.map(({ id, name }) => [id, name] as const), ["", "None"]]}
                    />
                  </FieldRow>
                </Form>
              )
            )
          }
        </Loaded>
      </Card>
      {task && backendId && <Results id={task} backendId={backendId} repositoryId={repositoryId} />}
    </Page>
  );
}
