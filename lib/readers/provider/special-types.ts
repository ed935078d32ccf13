/** The resources that a full scan does not hand to their provider. */
import { isBlank, jsonAt, type JsonObject } from "../../base/json";
import { withPlainValues } from "../../code/hcl/eval/values/state-value";
import type { DeclaredResource } from "../../code/hcl/types";
import { declaredAttributes } from "../../drift/declared";
import { fits } from "../../drift/planned-origin";
import { RULES } from "../../drift/rules";
import { hasNoCloud } from "../../stack/other-provider-pairing";
import type { StateInstance } from "../../terraform/state";
import type { InstanceRead } from "../types";

const RETURNS_SECRET = new RegExp(
  `^(${[
    "aws_secretsmanager_secret_version",
    "azurerm_key_vault_secret",
    "gitlab_(project|group|instance)_variable",
    "google_secret_manager_(regional_)?secret_version",
    "kubernetes_secret(_v1(_data)?)?",
    "vault_(generic_secret|kv_secret(_v2)?)",
  ].join("|")})$`,
);

const NEVER_READ = new RegExp(
  `^google_(${[
    "backup_dr_(restore_workload|service_config)",
    "dialogflow_encryption_spec",
    "document_ai_warehouse_location",
    "project_(default_service_accounts|service_identity)",
    "public_ca_external_account_key",
    "sql_provision_script",
    "vertex_ai_endpoint_with_model_garden_deployment",
    "workload_identity_service_agent",
  ].join("|")})$`,
);

/** Its provider answers with the state, and makes no call. */
export function isNeverRead({ type, attributes }: StateInstance): boolean {
  return NEVER_READ.test(type) || (type === "google_storage_bucket_acl" && isBlank(attributes.role_entity));
}

export function hasNothingInCloud({ provider }: StateInstance): boolean {
  return hasNoCloud(provider.source);
}

/** Its provider finds it by its content, and so takes an edited one for a deleted one. The sweep tells them apart. */
export function isFoundByContent({ type }: StateInstance): boolean {
  return type === "aws_security_group_rule";
}

export function readReturnsSecret({ type, attributes }: Pick<StateInstance, "type" | "attributes">): boolean {
  const kind = jsonAt(attributes as JsonObject, ["manifest", "value", "kind"]);
  return RETURNS_SECRET.test(type) || (type === "kubernetes_manifest" && kind === "Secret");
}

/** The state is all there is of it, so it can differ only from code that has not been applied. */
export function readFromState(instance: StateInstance, declared: DeclaredResource | undefined): InstanceRead {
  const state = withPlainValues(instance).attributes as JsonObject;
  const names = declared?.keys([]).keys.filter((name) => !declared.ignores([name]) && name in state) ?? [];
  const config = declared ? declaredAttributes(declared, names) : {};
  // Older versions of these providers keep only the SHA-1 of a key.
  const isHashed = (name: string): boolean => /^[\da-f]{40}$/.test(String(state[name])) && name.endsWith("_pem");
  const compared = Object.keys(config).filter((name) => !isHashed(name));
  // A block, which is a list here, gains defaults. A map, such as `triggers`, does not.
  const isSame = (name: string): boolean =>
    Array.isArray(config[name]) ? fits(config[name], state[name]) : RULES.exact.same(config[name], state[name]);
  const changed = compared.filter((name) => !isSame(name));
  const plan = {
    planned: { ...state, ...Object.fromEntries(changed.map((name) => [name, config[name]])) },
    unknownPaths: [],
    sensitivePaths: [],
    replacePaths: [],
    own: { config, state, standIns: [], unknownAttributes: [], compared, hasNoCloud: true },
  };
  return { reading: { status: "found", live: state, unread: {}, plan } };
}
