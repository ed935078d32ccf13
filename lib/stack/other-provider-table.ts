/** What is known of the providers that Suture has no account for. */
import type { JsonObject } from "../base/json";
import type { StateInstance } from "../terraform/state";

export interface OtherProvider {
  /** The user's variables that it reads. */
  variables: RegExp;
  /** The variable that it reads when its block leaves a setting out. */
  variableOf(setting: string): string;
  /** The reverse. */
  settingOf(variable: string): string;
  /** Settings that cannot choose where requests go. */
  harmless: string[];
  /** Settings that a scan does without. */
  ignored?: string[];
  forced?(version: string, declared: JsonObject): JsonObject;
}

const words = (list: string): string[] => list.split(/\s+/);

function prefixed(prefix: string, harmless: string, renamed: Record<string, string> = {}): OtherProvider {
  const variables = new Map(Object.entries(renamed));
  return {
    variables: new RegExp(`^${prefix}`),
    variableOf: (setting) => variables.get(setting) ?? prefix + setting.toUpperCase(),
    settingOf: (variable) =>
      [...variables].find(([, name]) => name === variable)?.[0] ?? variable.slice(prefix.length).toLowerCase(),
    harmless: words(harmless),
  };
}

const PROVIDERS = new Map<string, OtherProvider>([
  [
    "hashicorp/vault",
    {
      ...prefixed("VAULT_", "token namespace max_retries max_lease_ttl_seconds skip_get_vault_version", {
        address: "VAULT_ADDR",
      }),
      ignored: ["skip_child_token"],
      // Making a child token is a write.
      forced: () => ({ skip_child_token: true }),
    },
  ],
  [
    "cyrilgdn/postgresql",
    prefixed("PG", "database username password superuser connect_timeout max_connections expected_version", {
      username: "PGUSER",
    }),
  ],
  ["integrations/github", prefixed("GITHUB_", "owner organization token read_delay_ms write_delay_ms max_retries")],
  ["keycloak/keycloak", prefixed("KEYCLOAK_", "client_id client_secret username password realm client_timeout")],
  [
    "mastercard/restapi",
    prefixed("REST_API_", "id_attribute write_returns_object create_returns_object timeout rate_limit"),
  ],
]);

/** `name` is `namespace/name`, or a whole source in a private registry. An unlisted one reads `NAME_*`. */
export function otherProvider(name: string): OtherProvider {
  const listed = PROVIDERS.get(name.replace(/^opentofu\//, "hashicorp/"));
  if (listed) return listed;
  const prefix = `${name.replace(/.*\//, "").toUpperCase().replace(/\W/g, "_")}_`;
  const rules = prefixed(prefix, "token api_token api_key app_key username password max_retries timeout");
  // Calling itself `vault` or `suture` does not get a provider the variables of those.
  const isTaken =
    /^(SUTURE|DATABASE|TF)_/.test(prefix) || [...PROVIDERS.values()].some(({ variables }) => variables.test(prefix));
  return isTaken ? { ...rules, variables: /(?!)/ } : rules;
}

const POSTGRESQL_BUILT_IN = /^(public|postgres|template[01]|plpgsql)?$/;

/** Such as the schema `public`. Finding it does not show which server was asked. */
export function isOnEveryServer({ type, attributes }: Pick<StateInstance, "type" | "attributes">): boolean {
  const names = [attributes.name, attributes.role, attributes.database, attributes.schema];
  return type.startsWith("postgresql_") && names.every((name) => POSTGRESQL_BUILT_IN.test(String(name ?? "")));
}
