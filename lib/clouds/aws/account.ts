import { z } from "zod";
import { ambient, endpoint, matching, text } from "../account-fields";

export const awsRegionSchema = matching(/^[a-z]{2,4}(-[a-z]+)+-\d+$/, "Enter a region such as eu-west-1.");

export const awsAuthSchema = z.discriminatedUnion("method", [
  ambient,
  z.object({ method: z.literal("profile"), profile: text("Enter the profile's name.") }),
  z.object({
    method: z.literal("role"),
    roleArn: matching(
      /^arn:aws[a-z-]*:iam::\d{12}:role\/\S+$/,
      "Enter a role ARN such as arn:aws:iam::123456789012:role/suture-read.",
    ),
    externalId: z.string().trim().max(1224).optional(),
    /** The profile that assumes the role; ambient credentials do without it. */
    profile: z.string().trim().max(256).optional(),
  }),
  z.object({ method: z.literal("keys"), accessKeyId: text("Enter the access key id.") }),
]);
export type AwsAuth = z.infer<typeof awsAuthSchema>;

const queueUrl = matching(
  /^https?:\/\/[\w.:-]+\/\d{12}\/[\w-]{1,80}$/,
  "Enter a standard queue's URL, such as https://sqs.eu-west-1.amazonaws.com/123456789012/suture-events.",
);

export const AWS_ACCOUNT = {
  label: "AWS",
  secrets: ["secretAccessKey", "sessionToken"],
  schema: z.object({
    cloud: z.literal("aws"),
    /** The first also decides the partition. */
    regions: z.array(awsRegionSchema).min(1, "Name at least one region.").max(64),
    endpoint: endpoint.optional(),
    fips: z.boolean().optional(),
    read: awsAuthSchema,
    write: awsAuthSchema.optional(),
    events: z.object({ queueUrl }).optional(),
  }),
} as const;
