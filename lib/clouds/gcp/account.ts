import { z } from "zod";
import { ambient, endpoint, matching } from "../account-fields";

const gcpAuthSchema = z.discriminatedUnion("method", [
  ambient,
  z.object({ method: z.literal("key") }),
  z.object({ method: z.literal("token") }),
  z.object({
    method: z.literal("impersonate"),
    serviceAccount: matching(/^[\w.-]+@[\w.-]+$/, "Enter the service account's email address."),
  }),
]);
export type GcpAuth = z.infer<typeof gcpAuthSchema>;

const subscription = matching(
  /^projects\/[a-z0-9][a-z0-9.:-]*\/subscriptions\/[A-Za-z][\w.~+%-]{2,254}$/,
  "Enter a subscription such as projects/shop-prod/subscriptions/suture-events.",
);

/** Firebase projects are Google Cloud projects. `serviceAccountKey` is a JSON key file. */
export const GCP_ACCOUNT = {
  label: "Google Cloud and Firebase",
  secrets: ["token", "serviceAccountKey"],
  schema: z.object({
    cloud: z.literal("gcp"),
    project: matching(/^[a-z][a-z0-9.:-]*[a-z0-9]$/, "Enter the project's id, such as shop-prod."),
    /** Where to look for unmanaged Cloud Run services; everything else is listed project-wide. */
    regions: z
      .array(matching(/^[a-z]+(-[a-z]+)+\d+$/, "Enter a region such as europe-west1."))
      .max(64)
      .default([]),
    endpoint: endpoint.optional(),
    read: gcpAuthSchema,
    write: gcpAuthSchema.optional(),
    events: z.object({ subscription }).optional(),
  }),
} as const;
