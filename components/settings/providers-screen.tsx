"use client";

import type { ReactNode } from "react";
import { useServerQuery } from "../data/use-server-query";
import { TextArea } from "../ui/fields";
import { ActionForm } from "../ui/form";
import { Card } from "../ui/page";
import { Loaded } from "../ui/states";

export function ProvidersScreen(): ReactNode {
  return (
    <Loaded query={useServerQuery("allowedProviders", {})}>
      {({ defaults, allowed }) => (
        <div className="grid items-start gap-5 xl:grid-cols-2">
          <Card title="Allowed providers" description="A full scan runs these, beside the default ones.">
            <ActionForm
              action="saveAllowedProviders"
              toInput={({ allowed = "" }) => ({ allowed: String(allowed).match(/[^\s,]+/g) ?? [] })}
              submit="Save"
              done="Saved. It applies from the next scan."
            >
              <TextArea
                name="allowed"
                label="Sources, one to a line"
                mono
                rows={6}
                defaultValue={allowed.join("\n")}
                placeholder={"bpg/proxmox\nregistry.example.com/acme/thing"}
                hint="A provider is a program that runs on the worker, so allow only those that you trust. Each also needs an account under Connections."
              />
            </ActionForm>
          </Card>
          <Card title="Allowed by default" description="Well-known providers whose refresh only reads a service.">
            <ul className="grid gap-x-4 gap-y-1.5 font-mono text-xs sm:grid-cols-2">
              {defaults.map((source) => (
                <li key={source}>{source}</li>
              ))}
            </ul>
          </Card>
        </div>
      )}
    </Loaded>
  );
}
