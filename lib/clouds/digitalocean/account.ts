import { z } from "zod";
import { ambient, endpoint } from "../account-fields";

const digitalOceanAuthSchema = z.discriminatedUnion("method", [ambient, z.object({ method: z.literal("token") })]);

export const DIGITALOCEAN_ACCOUNT = {
  label: "DigitalOcean",
  secrets: ["token"],
  schema: z.object({
    cloud: z.literal("digitalocean"),
    endpoint: endpoint.optional(),
    read: digitalOceanAuthSchema,
    write: digitalOceanAuthSchema.optional(),
  }),
} as const;
