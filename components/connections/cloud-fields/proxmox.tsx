import type { ReactNode } from "react";
import { type Options, SecretField, TextField } from "../../ui/fields";
import { AMBIENT, AuthorityField, type CloudFieldsProps, EndpointField, Methods } from "./shared";

const METHODS: Options = [["token", "An API token"], AMBIENT];

export function ProxmoxFields({ config, storedSecrets }: CloudFieldsProps<"proxmox">): ReactNode {
  return (
    <>
      <EndpointField value={config?.endpoint} placeholder="https://pve.example.com:8006" />
      <AuthorityField value={config?.ca} hint="In PEM form, if the cluster’s certificate is not publicly trusted." />
      <Methods methods={METHODS} config={config} storedSecrets={storedSecrets}>
        {({ access, method, before, stored }) =>
          method === "token" && (
            <>
              <TextField
                name={`config.${access}.tokenId`}
                label="Token id"
                mono
                defaultValue={before.tokenId}
                placeholder="suture@pve!read"
              />
              <SecretField name={`secrets.${access}.token`} label="Token" stored={stored} />
            </>
          )
        }
      </Methods>
    </>
  );
}
