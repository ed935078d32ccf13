import { z } from "zod";
import { ambient, endpoint, matching, pem, text } from "../account-fields";
import { awsRegionSchema } from "../aws/account";
import { GUID } from "../azure/account";

const kubernetesAuthSchema = z.discriminatedUnion("method", [
  /** The command line's own. A stored account cannot use it. */
  ambient,
  z.object({ method: z.literal("token") }),
  z.object({ method: z.literal("kubeconfig"), context: z.string().trim().max(512).optional() }),
  /** With the credentials that the `managed` cluster's cloud account has for the same access. */
  z.object({ method: z.literal("cloud") }),
]);

const name = matching(/^[A-Za-z0-9][\w-]{0,99}$/, "Enter the cluster's name.");

/** `account` is the cloud's own id, so it outlasts a renaming and never follows an account to another place. */
const managedSchema = z.discriminatedUnion("service", [
  z.object({
    service: z.literal("eks"),
    account: matching(/^\d{12}$/, "Choose its AWS account. In a file, give the 12-digit id in quotes."),
    region: awsRegionSchema,
    name,
  }),
  z.object({
    service: z.literal("gke"),
    account: matching(/^[a-z][a-z0-9.:-]*[a-z0-9]$/, "Choose its Google Cloud project. In a file, give the id."),
    location: matching(/^[a-z]+(-[a-z\d]+)+$/, "Enter a region or zone, such as europe-west1."),
    name,
  }),
  z.object({
    service: z.literal("aks"),
    account: matching(GUID, "Choose its Azure subscription. In a file, give the id.").toLowerCase(),
    resourceGroup: text("Enter the cluster's resource group."),
    name,
  }),
]);
export type ManagedCluster = z.infer<typeof managedSchema>;

export const CLOUD_OF_SERVICE = { eks: "aws", gke: "gcp", aks: "azure" } as const;

export const KUBERNETES_ACCOUNT = {
  label: "Kubernetes",
  secrets: ["token", "kubeconfig"],
  schema: z
    .object({
      cloud: z.literal("kubernetes"),
      /** The API server. It takes the place of the address that a kubeconfig or a cloud gives. */
      endpoint: endpoint.optional(),
      ca: pem().optional(),
      managed: managedSchema.optional(),
      read: kubernetesAuthSchema,
      write: kubernetesAuthSchema.optional(),
    })
    .superRefine(({ endpoint, managed, read, write }, context) => {
      const methods = [read.method, write?.method];
      const refuse = (path: string, message: string) => context.addIssue({ code: "custom", path: [path], message });
      if (methods.includes("cloud") && !managed) refuse("managed", "Say which cluster of which cloud account it is.");
      if (methods.includes("token") && !endpoint && !managed) refuse("endpoint", "Enter the API server's address.");
    }),
} as const;
