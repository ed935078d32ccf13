import { z } from "zod";
import { endpoint, matching, pem } from "../account-fields";

export const GUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

const guid = (advice: string): z.ZodString => matching(GUID, advice).toLowerCase();
const clientId = guid("Enter the application (client) id, which is a GUID.");

const azureAuthSchema = z.discriminatedUnion("method", [
  z.object({ method: z.literal("secret"), clientId }),
  z.object({ method: z.literal("certificate"), clientId }),
  /** The token is in the file that the server's `AZURE_FEDERATED_TOKEN_FILE` names. */
  z.object({ method: z.literal("workload"), clientId: clientId.optional() }),
  z.object({ method: z.literal("managed"), clientId: clientId.optional() }),
  z.object({
    method: z.literal("ambient"),
    clientId: clientId.optional(),
    /** A provider block's `use_oidc` and the like, which outrank the variables of those names. */
    switches: z.record(z.string(), z.boolean()).optional(),
  }),
]);
export type AzureAuth = z.infer<typeof azureAuthSchema>;

/** As the providers' `environment` names them. */
export const AZURE_ENVIRONMENTS = {
  public: { label: "Azure", manager: "management.azure.com", login: "login.microsoftonline.com" },
  usgovernment: { label: "US Government", manager: "management.usgovcloudapi.net", login: "login.microsoftonline.us" },
  dod: { label: "US Government DoD", manager: "management.usgovcloudapi.net", login: "login.microsoftonline.us" },
  china: { label: "China", manager: "management.chinacloudapi.cn", login: "login.chinacloudapi.cn" },
};
export type AzureEnvironment = keyof typeof AZURE_ENVIRONMENTS;

/** `certificate` is PEM text with its key, or a PKCS #12 file in base64. */
export const AZURE_ACCOUNT = {
  label: "Azure",
  secrets: ["clientSecret", "certificate", "certificatePassword", "token"],
  schema: z.object({
    cloud: z.literal("azure"),
    /** Without one, the account is the tenant's directory, and serves only `azuread`. */
    subscriptionId: guid("Enter the subscription's id, which is a GUID.").optional(),
    tenantId: matching(/^[a-z\d][a-z\d.-]*$/i, "Enter the tenant's id or its domain.")
      .toLowerCase()
      .optional(),
    environment: z.enum(Object.keys(AZURE_ENVIRONMENTS) as AzureEnvironment[]).default("public"),
    /** A Resource Manager that describes its cloud at `/metadata/endpoints`. It outranks `environment`. */
    endpoint: endpoint
      .startsWith("https://", "Azure's providers need an address that starts with https://.")
      .optional(),
    /** PEM text of the authority that signed the endpoint's certificate. */
    ca: pem(1_048_576).optional(),
    read: azureAuthSchema,
    write: azureAuthSchema.optional(),
    events: z.object({ source: z.literal("resource-graph", "The only source is resource-graph.") }).optional(),
  }),
} as const;
