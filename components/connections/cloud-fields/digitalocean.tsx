import type { ReactNode } from "react";
import { type Options, SecretField } from "../../ui/fields";
import { AMBIENT, type CloudFieldsProps, EndpointField, Methods } from "./shared";

const METHODS: Options = [["token", "An API token"], AMBIENT];

export function DigitalOceanFields({ config, storedSecrets }: CloudFieldsProps<"digitalocean">): ReactNode {
  return (
    <>
      <EndpointField value={config?.endpoint} />
      <Methods methods={METHODS} config={config} storedSecrets={storedSecrets}>
        {({ access, method, stored }) =>
          method === "token" && <SecretField name={`secrets.${access}.token`} label="Token" stored={stored} />
        }
      </Methods>
    </>
  );
}
