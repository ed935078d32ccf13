import type { AccountConfig } from "@/lib/clouds/account";

export interface EventField {
  /** Under the account's `events`. */
  name: string;
  label: string;
  placeholder?: string;
  /** The Terraform's output that holds the value. */
  output?: string;
  /** In place of those two, for a source that needs no setup and is only turned on. */
  builtIn?: { value: string; label: string; hint: string };
}

export function queueNamedBy(config: AccountConfig | undefined): string | undefined {
  return config && "events" in config ? Object.values(config.events ?? {})[0] : undefined;
}
