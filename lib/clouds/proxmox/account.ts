import { z } from "zod";
import { ambient, endpoint, matching, pem } from "../account-fields";

const proxmoxAuthSchema = z.discriminatedUnion("method", [
  ambient,
  z.object({
    method: z.literal("token"),
    tokenId: matching(/^[^\s!=]+@[^\s!=@]+![\w.-]+$/, "Enter a token id such as suture@pve!read."),
  }),
]);

export const PROXMOX_ACCOUNT = {
  label: "Proxmox",
  secrets: ["token"],
  schema: z.object({
    cloud: z.literal("proxmox"),
    endpoint,
    /** PEM text of the authority that signed the cluster's certificate. */
    ca: pem().optional(),
    read: proxmoxAuthSchema,
    write: proxmoxAuthSchema.optional(),
  }),
} as const;
