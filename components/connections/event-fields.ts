import type { AccountConfig, Cloud } from "@/lib/clouds/account";

interface EventField {
  /** Under the account's `events`. */
  name: string;
  label: string;
  placeholder?: string;
  /** The Terraform's output that holds the value. */
  output?: string;
  /** In place of those two, for a source that needs no setup and is only turned on. */
  builtIn?: { value: string; label: string; hint: string };
}

/** For the clouds that announce their changes. */
export const EVENT_FIELDS: Partial<Record<Cloud, EventField>> = {
  aws: {
    name: "queueUrl",
    label: "Queue URL",
    placeholder: "https://sqs.us-east-1.amazonaws.com/123456789012/suture-events",
    output: "queue_url",
  },
  azure: {
    name: "source",
    label: "Source",
    builtIn: {
      value: "resource-graph",
      label: "Resource Graph’s record of changes",
      hint: "It shows changes, and who made them, within minutes, and needs no setup in Azure.",
    },
  },
  gcp: {
    name: "subscription",
    label: "Pub/Sub subscription",
    placeholder: "projects/shop-prod/subscriptions/suture-events",
    output: "subscription",
  },
};

export function queueNamedBy(config: AccountConfig | undefined): string | undefined {
  return config && "events" in config ? Object.values(config.events ?? {})[0] : undefined;
}
