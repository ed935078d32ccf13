"use client";

import { type ReactNode, useState } from "react";
import { CLOUD_LABELS } from "@/lib/clouds/account";
import { CLOUD_OF_SERVICE, type ManagedCluster } from "@/lib/clouds/kubernetes/account";
import { useServerQuery } from "../../data/use-server-query";
import { FieldRow, type Options, SecretField, SelectField, TextField } from "../../ui/fields";
import { AuthorityField, type CloudFieldsProps, Methods } from "./shared";

type Service = ManagedCluster["service"];

const SERVICES: Record<Service, { label: string; place: [name: string, label: string, example: string] }> = {
  eks: { label: "Amazon EKS", place: ["region", "Region", "eu-west-1"] },
  gke: { label: "Google GKE", place: ["location", "Region or zone", "europe-west1"] },
  aks: { label: "Azure AKS", place: ["resourceGroup", "Resource group", "shop-prod"] },
};
const OWN_METHODS: Options = [
  ["kubeconfig", "A kubeconfig"],
  ["token", "A service account’s token"],
];
const MANAGED_METHODS: Options = [["cloud", "The cloud account’s credentials"], ...OWN_METHODS];

function Managed({ service, value = {} }: { service: Service; value?: Record<string, string> }): ReactNode {
  const cloud = CLOUD_OF_SERVICE[service];
  const [place, label, example] = SERVICES[service].place;
  const { data: accounts } = useServerQuery("accounts", {});
  const hosts = new Map<string, string>(
    accounts?.flatMap(({ config, cloudId, name }) =>
      config.cloud === cloud && cloudId ? [[cloudId, `${name} (${cloudId})`] as const] : [],
    ),
  );
  if (value.account && !hosts.has(value.account)) hosts.set(value.account, value.account);
  return (
    <>
      <SelectField
        key={hosts.size}
        name="config.managed.account"
        label="Cloud account"
        defaultValue={value.account}
        options={[...hosts]}
        hint={accounts && hosts.size === 0 ? `Add its ${CLOUD_LABELS[cloud]} account first.` : undefined}
      />
      <FieldRow>
        <TextField name="config.managed.name" label="Cluster name" mono defaultValue={value.name} />
        <TextField
          name={`config.managed.${place}`}
          label={label}
          mono
          defaultValue={value[place]}
          placeholder={example}
        />
      </FieldRow>
    </>
  );
}

export function KubernetesFields({ config, storedSecrets }: CloudFieldsProps<"kubernetes">): ReactNode {
  const [service, setService] = useState<Service | "">(config?.managed?.service ?? "");
  return (
    <>
      <SelectField
        name="config.managed.service"
        label="Cluster"
        value={service}
        onChange={({ target }) => setService(target.value as Service)}
        options={[
          ["", "Any cluster, by a kubeconfig or a token"],
          ...Object.entries(SERVICES).map(
            ([name, { label }]) => [name, `${label}, through its cloud account`] as const,
          ),
        ]}
      />
      <div key={service} className="contents">
        {service && (
          <Managed service={service} value={config?.managed?.service === service ? config.managed : undefined} />
        )}
        <TextField
          name="config.endpoint"
          label="API server"
          mono
          defaultValue={config?.endpoint}
          placeholder="https://k8s.example.com:6443"
          hint={service ? "Optional. The cloud says where it is." : "Needed for a token. A kubeconfig names its own."}
        />
        <AuthorityField
          value={config?.ca}
          hint={`In PEM form, if ${service ? "the cloud" : "a kubeconfig"} does not give it and it is not publicly trusted.`}
        />
        <Methods
          methods={service ? MANAGED_METHODS : OWN_METHODS}
          config={!service && config?.managed ? undefined : config}
          storedSecrets={storedSecrets}
        >
          {({ access, method, before }) => {
            const secret = {
              name: `secrets.${access}.${method}`,
              stored: storedSecrets.includes(`${access}.${method}`),
            };
            if (method === "token") return <SecretField {...secret} label="Token" />;
            return (
              method === "kubeconfig" && (
                <>
                  <SecretField
                    {...secret}
                    label="Kubeconfig"
                    multiline
                    hint="What “kubectl config view --minify --flatten” prints. It may not run a program or name a file."
                  />
                  <TextField
                    name={`config.${access}.context`}
                    label="Context"
                    mono
                    defaultValue={before.context}
                    placeholder="Its current one"
                  />
                </>
              )
            );
          }}
        </Methods>
      </div>
    </>
  );
}
