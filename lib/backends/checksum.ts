import { createHash } from "node:crypto";

/** What Terraform's protocols ask for; not relied on for security. */
export function md5(bytes: Buffer, encoding: "hex" | "base64" = "hex"): string {
  return createHash("md5").update(bytes).digest(encoding);
}
