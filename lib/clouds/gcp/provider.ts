/** What the Google provider is given, whether Suture hosts it or Terraform runs it. */
import { type Environment, variablesMatching } from "../../base/environment";
import type { JsonObject } from "../../base/json";
import { UserError } from "../../base/user-error";
import type { Access, Account, ConfigOf } from "../account";
import { emulatorAt } from "../emulator";
import { OWN_AGENT } from "../event-records";
import type { ProviderRequest, ProviderRules } from "../provider-rules";

const LABELS = ["terraform_labels", "effective_labels"];
/** `shop-prod`, a number, or an old project of a domain: `example.com:shop`. */
const PROJECT = /^([a-z][a-z0-9.-]*:)?[a-z0-9][a-z0-9-]*$/;
/** Some services have it in their host name, so it holds no dot or slash. */
const LOCATION = /^[a-z][a-z0-9-]*$/i;

export const GOOGLE_PROVIDER: ProviderRules = {
  names: ["hashicorp/google", "hashicorp/google-beta", "opentofu/google", "opentofu/google-beta"],
  harmless: [
    { path: ["project"], pattern: PROJECT, feeds: ["project"] },
    { path: ["region"], pattern: LOCATION, feeds: ["region"] },
    { path: ["zone"], pattern: LOCATION, feeds: ["zone"] },
    { path: ["billing_project"], pattern: PROJECT },
    { path: ["user_project_override"] },
    { path: ["default_labels"], feeds: LABELS },
    { path: ["add_terraform_attribution_label"], feeds: LABELS },
    { path: ["terraform_attribution_label_addition_strategy"], feeds: LABELS },
    { path: ["deletion_policy"], feeds: ["deletion_policy"] },
  ],
  userVariables: /^(GOOGLE_(\w+_CUSTOM_ENDPOINT|REGION|ZONE|BILLING_PROJECT)|USER_PROJECT_OVERRIDE)$/,
  async configure(request) {
    const { config, declared, identity, env } = request;
    // Resources say where they are themselves. The provider's region is the default for those whose code does not.
    const region = declared.region || env.GOOGLE_REGION ? undefined : request.region;
    if (region && !LOCATION.test(region))
      throw new UserError("Its region is not the name of a Google Cloud region, such as europe-west1.");
    // Another default than the one that was applied with would plan to replace those that follow it.
    const followed = (name: string, pattern: RegExp) => pattern.exec(request.followed?.(name) ?? "")?.[0];
    const zone = declared.zone || env.GOOGLE_ZONE ? undefined : followed("zone", LOCATION);
    const emulator = emulatorAt(config.endpoint);
    return {
      // The provider asks Google who it is, at an address that has no setting. It starts without an answer too.
      env: { ...(emulator?.isLoopback && { HTTPS_PROXY: emulator.origin }), TF_APPEND_USER_AGENT: OWN_AGENT },
      settings: {
        project: declared.project ?? followed("project", PROJECT) ?? identity.account,
        ...(zone && { zone }),
        ...(region && { region }),
        request_timeout: "60s",
        ...(await customEndpoints(request)),
      },
    };
  },
};

/** By the provider's name for a service, where its address does not end in `/v1/`. */
const SERVICE_PATHS: [path: string, services: string][] = [
  ["", "cloud_run monitoring"],
  ["bigquery/v2/", "big_query"],
  ["compute/v1/", "compute"],
  ["deploymentmanager/v2/", "deployment_manager"],
  ["dns/v1/", "dns"],
  ["siteVerification/v1/", "site_verification"],
  ["sql/v1beta4/", "sql"],
  ["storage/v1/", "storage"],
  ["v1b3/", "dataflow"],
  ["v2/", "apikeys bigquery_datapolicyv2 bigtable cloud_run_v2 cloud_tasks cloudbuildv2 cloudfunctions2 dialogflow"],
  ["v2/", "data_loss_prevention iam2 identity_platform logging org_policy os_config_v2 resource_manager_v2"],
  ["v2/", "security_center_v2 storage_control workbench"],
  ["v3/", "dialogflow_cx iam3 resource_manager3 resource_manager_v3 tags tags_location"],
];

/** The provider has an argument for each service's address, and none for all of them. */
async function customEndpoints({ name, config, env, settingNames }: ProviderRequest): Promise<JsonObject> {
  const { endpoint } = config as ConfigOf<"gcp">;
  if (!endpoint) return {};
  // Its services have other paths, and on the stable ones a beta field would read as removed.
  if (name.endsWith("-beta")) throw new UserError("The google-beta provider cannot be used with a custom endpoint.");
  if (!settingNames) throw new Error("A Google account with an endpoint needs the provider's `settingNames`.");
  const settings: JsonObject = {};
  for (const setting of await settingNames()) {
    const [, service] = /^(\w+)_custom_endpoint$/.exec(setting) ?? [];
    if (!service || env[`GOOGLE_${setting.toUpperCase()}`]) continue;
    const path = SERVICE_PATHS.find(([, services]) => services.split(" ").includes(service))?.[0] ?? "v1/";
    settings[setting] = `${endpoint.replace(/\/+$/, "")}/${path}`;
  }
  return settings;
}

export async function terraformEnvironment({ config, secrets }: Account, access: Access): Promise<Environment> {
  const { project, [access]: auth } = config as ConfigOf<"gcp">;
  const secret = secrets?.[access];
  const common = { GOOGLE_PROJECT: project, TF_APPEND_USER_AGENT: OWN_AGENT };
  if (auth?.method === "key") return { GOOGLE_CREDENTIALS: secret?.serviceAccountKey, ...common };
  if (auth?.method === "token") return { GOOGLE_OAUTH_ACCESS_TOKEN: secret?.token, ...common };
  return {
    ...variablesMatching(/^GOOGLE_(APPLICATION_CREDENTIALS|CREDENTIALS|OAUTH_ACCESS_TOKEN)$/),
    ...(auth?.method === "impersonate" && { GOOGLE_IMPERSONATE_SERVICE_ACCOUNT: auth.serviceAccount }),
    ...common,
  };
}
