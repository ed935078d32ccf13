import { pbkdf2 } from "node:crypto";
import { promisify } from "node:util";
import { z } from "zod";
import { decryptBytes, encryptBytes } from "../secrets/encryption";
import { parseStateJson } from "./state";
import { StateError } from "./state-error";

export interface OpenedState {
  plain: Buffer;
  /** Stores another state in the same way: under the same key, or in clear. */
  seal(plain: Buffer, serial: number): Buffer;
}

const keySchema = z.object({
  salt: z.base64(),
  iterations: z.int().min(1).max(10_000_000),
  hash_function: z.enum(["sha256", "sha512"]),
  key_length: z.literal([16, 24, 32]),
});

/** Opens OpenTofu's passphrase encryption (pbkdf2 and aes_gcm). Any other state passes through. */
export async function openEncryption(
  stored: Buffer,
  passphrase: string | undefined,
  label: string,
): Promise<OpenedState> {
  const envelope = passphrase && stored.includes('"encryption_version"') ? parseStateJson(stored, label) : {};
  if (!passphrase || !("encryption_version" in envelope)) return { plain: stored, seal: (plain) => plain };
  const keys = Object.values(envelope.meta ?? {}).flatMap(readKeySettings);
  if (envelope.encryption_version !== "v0" || keys.length === 0) {
    const why = "Suture reads only OpenTofu's pbkdf2 passphrase encryption";
    throw new StateError("encrypted", `${label} is encrypted, not checked: ${why}.`);
  }
  const sealed = Buffer.from(String(envelope.encrypted_data), "base64");
  for (const { salt, iterations, key_length, hash_function } of keys.slice(0, 4)) {
    const key = await promisify(pbkdf2)(passphrase, Buffer.from(salt, "base64"), iterations, key_length, hash_function);
    const plain = decrypt(sealed, key);
    if (!plain) continue;
    return {
      plain,
      seal: (next, serial) =>
        Buffer.from(
          JSON.stringify({ ...envelope, serial, encrypted_data: encryptBytes(key, next).toString("base64") }),
        ),
    };
  }
  throw new StateError("encrypted", `${label} is encrypted, not checked: the passphrase does not open it. Correct it.`);
}

function readKeySettings(encoded: unknown): z.infer<typeof keySchema>[] {
  try {
    return [keySchema.parse(JSON.parse(Buffer.from(String(encoded), "base64").toString()))];
  } catch {
    return [];
  }
}

function decrypt(sealed: Buffer, key: Buffer): Buffer | undefined {
  try {
    return decryptBytes(key, sealed);
  } catch {
    return undefined;
  }
}
