"use client";

import type { ReactNode } from "react";
import { useServerQuery } from "../data/use-server-query";
import { Button } from "../ui/button";
import { CopyField } from "../ui/copy";
import { FieldGroup, FieldRow, SecretField, TextField } from "../ui/fields";
import { ActionForm } from "../ui/form";
import { Confirm } from "../ui/form-dialog";
import { Card } from "../ui/page";
import { Loaded } from "../ui/states";
import { GrantFields } from "./grants";

export function SignOnScreen(): ReactNode {
  return (
    <Loaded query={useServerQuery("settings", {})}>
      {({ oidc, oidcCallbackUrl }) => (
        <Card
          title="Single sign-on"
          description="With any OpenID Connect provider. Someone in none of the mapped groups cannot sign in."
          className="max-w-4xl"
          actions={
            oidc && (
              <Confirm
                action="removeOidc"
                input={{}}
                title="Turn single sign-on off?"
                submit="Turn off"
                trigger={<Button variant="danger">Turn off</Button>}
              >
                Everyone who signed in with it is signed out at once, and only people with a password can sign in again.
                People and their API tokens stay until you remove them.
              </Confirm>
            )
          }
        >
          <ActionForm action="saveOidc" submit="Save" done="Single sign-on saved">
            <CopyField label="Redirect URL" value={oidcCallbackUrl} hint="Register it with the provider." />
            <TextField
              name="issuer"
              label="Issuer URL"
              mono
              defaultValue={oidc?.issuer}
              placeholder="https://login.example.com"
              required
            />
            <FieldRow>
              <TextField name="clientId" label="Client id" mono defaultValue={oidc?.clientId} required />
              <SecretField name="clientSecret" label="Client secret" stored={oidc !== undefined} />
            </FieldRow>
            <FieldRow>
              <TextField
                name="scopes"
                label="Scopes"
                mono
                defaultValue={oidc?.scopes ?? "openid email profile"}
                hint="Some providers also need groups."
              />
              <TextField
                name="groupsClaim"
                label="Claim that lists the groups"
                mono
                defaultValue={oidc?.groupsClaim ?? "groups"}
              />
            </FieldRow>
            <FieldGroup title="Groups and their roles">
              <GrantFields withGroups initial={oidc?.mappings.map(({ group, grant }) => ({ group, ...grant }))} />
            </FieldGroup>
          </ActionForm>
        </Card>
      )}
    </Loaded>
  );
}
