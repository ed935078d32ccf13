import { z } from "zod";

export const changedBySchema = z
  .object({
    name: z.string(),
    event: z.string(),
    time: z.string(),
    via: z.enum(["console", "cli", "terraform", "suture", "tool"]).optional(),
    tool: z.string().optional().describe("The program's name, when `via` is `tool`."),
  })
  .nullable()
  .describe("From the cloud's audit log, where that names someone.");

/** From a stored actor, which is empty until one is known. */
export function changedBy(actor: unknown): z.output<typeof changedBySchema> {
  return changedBySchema.safeParse(actor).data ?? null;
}
