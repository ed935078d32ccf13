/** What the clouds' account schemas are made of. */
import { z } from "zod";

export const text = (missing: string): z.ZodString => z.string({ error: missing }).trim().min(1, missing).max(2048);
export const matching = (pattern: RegExp, advice: string): z.ZodString =>
  z.string({ error: advice }).trim().max(2048).regex(pattern, advice);
export const endpoint = z
  .url({ protocol: /^https?$/, error: "Enter an address that starts with http:// or https://." })
  .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), "Leave the user name and password out of the address.");
export const pem = (most = 65_536): z.ZodString =>
  z.string().max(most).includes("BEGIN CERTIFICATE", "Paste the certificate in PEM form.");
export const ambient = z.object({ method: z.literal("ambient") });
