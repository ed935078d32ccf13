"use client";

import { useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import type { ConfigOf } from "@/lib/clouds/account";
import { placeIn } from "@/lib/clouds/other/account";
import { useAction } from "../../data/use-action";
import { useServerQuery } from "../../data/use-server-query";
import { Button, Spinner } from "../../ui/button";
import { FieldRow, SelectField, TextField } from "../../ui/fields";
import { Notice } from "../../ui/states";
import { useField } from "../../ui/use-field";
import { testConnection } from "../test-connection";
import { ProviderSettings } from "./provider-settings";
import { AccessGroups, type CloudFieldsProps, NO_WRITE } from "./shared";

export const OTHER_TESTED =
  "The provider started and took these settings. Many providers connect only when they first read, so the first scan shows whether the address and the credentials work.";

export function OtherSummary({ config }: { config: ConfigOf<"other"> }): ReactNode {
  const { port, ...place } = placeIn(config.read.settings);
  if (port && place.host) place.host += `:${port}`;
  return (
    <>
      {config.source}
      <p className="text-xs text-muted wrap-anywhere">{Object.values(place).join(", ")}</p>
    </>
  );
}

function NotAllowed({ source, onAllowed }: { source: string; onAllowed: () => void }): ReactNode {
  const allowed = useServerQuery("allowedProviders", {}).data?.allowed;
  const allow = useAction("saveAllowedProviders", { onDone: onAllowed });
  return (
    <Notice
      tone="amber"
      title={`${source} is not among the allowed providers`}
      action={
        <Button
          small
          disabled={!allowed}
          busy={allow.isPending}
          onClick={() => allow.mutate({ allowed: [...allowed!, source] })}
        >
          Allow it
        </Button>
      }
    >
      A provider is a program. It runs on this server with these credentials, so allow only one that you trust.
    </Notice>
  );
}

/** Tells the server that blank settings are meant. */
function SettingsShown(): ReactNode {
  const { control } = useField<HTMLInputElement>({ name: "config.read.method" }, "text", []);
  return <input type="hidden" value="settings" {...control} />;
}

export function OtherFields({ config, storedSecrets, source: suggested }: CloudFieldsProps<"other">): ReactNode {
  const [typed, setTyped] = useState({ source: config?.source ?? suggested ?? "", version: config?.version ?? "" });
  const [asked, setAsked] = useState(typed);
  const [writes, setWrites] = useState<string>(config?.write?.method ?? "");
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ["describeProvider", asked],
    queryFn: ({ signal }) =>
      testConnection("describeProvider", { source: asked.source, version: asked.version.trim() || undefined }, signal),
    enabled: asked.source !== "",
    // What was typed stays while another version loads.
    placeholderData: (before, query) =>
      (query?.queryKey[1] as typeof asked)?.source === asked.source ? before : undefined,
    retry: false,
    refetchOnWindowFocus: false,
  });
  const isAsked = typed.source === asked.source && typed.version === asked.version;
  const load = (): void => (isAsked ? void refetch() : setAsked(typed));
  const loadOnEnter = (event: KeyboardEvent): void => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    load();
  };
  // Credentials typed for one provider must not be sent to another.
  const provider = typed.source === asked.source ? data?.provider : undefined;
  return (
    <>
      <FieldRow>
        <TextField
          name="config.source"
          label="Source"
          mono
          required
          readOnly={config !== undefined}
          value={typed.source}
          onChange={({ target }) => setTyped({ ...typed, source: target.value })}
          onKeyDown={loadOnEnter}
          placeholder="integrations/github"
          hint="As in required_providers."
        />
        <TextField
          name="config.version"
          label="Version"
          mono
          value={typed.version}
          onChange={({ target }) => setTyped({ ...typed, version: target.value })}
          onKeyDown={loadOnEnter}
          placeholder={provider?.version ?? "Optional"}
          hint="For this form. Each stack is read with its own version."
        />
      </FieldRow>
      {(!isAsked || !data || isFetching) && (
        <div>
          <Button icon={isFetching && <Spinner />} disabled={typed.source === "" || isFetching} onClick={load}>
            {isFetching ? "Getting the provider" : "Show its settings"}
          </Button>
        </div>
      )}
      {isAsked && error && <Notice tone="red">{error.message}</Notice>}
      {isAsked && data && !provider && <NotAllowed source={data.source} onAllowed={load} />}
      {provider && (
        <AccessGroups key={asked.source}>
          {(access) => (
            <>
              {access === "read" && <SettingsShown />}
              {access === "write" && (
                <SelectField
                  name="config.write.method"
                  label="Write with"
                  value={writes}
                  onChange={({ target }) => setWrites(target.value)}
                  options={[
                    ["", NO_WRITE],
                    ["settings", "Other credentials, for the same place"],
                  ]}
                />
              )}
              {(access === "read" || writes) && (
                <ProviderSettings
                  access={access}
                  fields={provider.fields}
                  values={config?.[access]?.settings}
                  storedSecrets={storedSecrets}
                />
              )}
            </>
          )}
        </AccessGroups>
      )}
    </>
  );
}
