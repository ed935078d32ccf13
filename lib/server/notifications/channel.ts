import { z } from "zod";
import { labelSchema } from "../access/roles";
import { NOTICE_EVENTS } from "./notices";

export const CHANNEL_TYPES = ["slack", "webhook", "email"] as const;
export type ChannelType = (typeof CHANNEL_TYPES)[number];

export const channelConfigSchema = z.object({
  events: z.array(z.enum(NOTICE_EVENTS)).min(1, "Choose at least one event."),
  /** A stack must have all of these. */
  labels: z.array(labelSchema).max(20).default([]),
  recipients: z.array(z.email("Give email addresses, separated by commas.")).max(50).default([]),
});

/** A webhook's address is often its password. */
export interface ChannelSecrets {
  url?: string;
  signingSecret?: string;
}
