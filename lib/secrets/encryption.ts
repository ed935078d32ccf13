import { type CipherGCMTypes, createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";

const PREFIX = "v1.";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

const cipherFor = (key: Buffer) => `aes-${key.length * 8}-gcm` as CipherGCMTypes;

/** AES-GCM, as nonce, ciphertext and tag. OpenTofu's encrypted states have the same layout. */
export function encryptBytes(key: Buffer, plain: string | Uint8Array): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(cipherFor(key), key, nonce);
  return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
}

/** Throws when the key is wrong or the bytes were altered. */
export function decryptBytes(key: Buffer, bytes: Buffer): Buffer {
  const decipher = createDecipheriv(cipherFor(key), key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
  decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
  return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
}

/** The stored form: `v1.` and base64. */
export function encrypt(key: Buffer, plain: string | Uint8Array): string {
  return PREFIX + encryptBytes(key, plain).toString("base64");
}

export function decrypt(key: Buffer, sealed: string): Buffer {
  if (!sealed.startsWith(PREFIX)) throw new Error("Unknown encryption format.");
  return decryptBytes(key, Buffer.from(sealed.slice(PREFIX.length), "base64"));
}

/** 256 random bits, safe in a URL. Store only its `sha256`. */
export function newToken(): string {
  return randomBytes(32).toString("base64url");
}

export function sha256(content: Buffer | string): string {
  return createHash("sha256").update(content).digest("hex");
}
