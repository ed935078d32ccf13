/**
 * Checks a detached OpenPGP signature (RFC 9580, version 4 packets) made with an RSA or Ed25519 key. The keys come
 * from the registry that names the signature, so their expiry and the binding of subkeys would prove nothing more.
 */
import { createHash, createPublicKey, verify } from "node:crypto";

const SIGNATURE_TAG = 2;
const KEY_TAGS = [6, 14];
const RSA = [1, 3];
const EDDSA = 22;
const HASHES: Record<number, string> = { 8: "sha256", 9: "sha384", 10: "sha512", 11: "sha224" };

/** False too for anything that is malformed, or that uses another algorithm. */
export function isSignedBy(armoredKeys: string[], document: Buffer, signature: Buffer): boolean {
  const keys = armoredKeys.flatMap((text) => packetsIn(Buffer.from(text), KEY_TAGS));
  return packetsIn(signature, [SIGNATURE_TAG]).some((packet) =>
    keys.some((key) => {
      try {
        return verifyPacket(key, document, packet);
      } catch {
        return false;
      }
    }),
  );
}

function verifyPacket(key: Buffer, document: Buffer, signature: Buffer): boolean {
  const [version, kind, algorithm = 0, hashId = 0] = signature;
  const hash = HASHES[hashId];
  if (version !== 4 || kind !== 0 || !hash || key[0] !== 4 || key[5] !== algorithm) return false;
  const hashedEnd = 6 + signature.readUInt16BE(4);
  const trailer = Buffer.from([4, 0xff, 0, 0, 0, 0]);
  trailer.writeUInt32BE(hashedEnd, 2);
  const signed = Buffer.concat([document, signature.subarray(0, hashedEnd), trailer]);
  // After the unhashed subpackets come two bytes of the digest, and then the signature's numbers.
  const values = integersIn(signature.subarray(hashedEnd + 2 + signature.readUInt16BE(hashedEnd) + 2));

  if (RSA.includes(algorithm)) {
    const [n, e] = integersIn(key.subarray(6)) as [Buffer, Buffer];
    const jwk = { kty: "RSA", n: n.toString("base64url"), e: e.toString("base64url") };
    return verify(hash, signed, createPublicKey({ key: jwk, format: "jwk" }), padded(values[0]!, n.length));
  }
  if (algorithm !== EDDSA) return false;
  // The curve's identifier comes first, and the point has a prefix byte.
  const [point] = integersIn(key.subarray(7 + key[6]!)) as [Buffer];
  const jwk = { kty: "OKP", crv: "Ed25519", x: point.subarray(1).toString("base64url") };
  const digest = createHash(hash).update(signed).digest();
  const pair = Buffer.concat(values.map((value) => padded(value, 32)));
  return verify(null, digest, createPublicKey({ key: jwk, format: "jwk" }), pair);
}

/** The bodies of the packets with these tags, up to the first that is malformed. */
function packetsIn(input: Buffer, tags: number[]): Buffer[] {
  const bytes = withoutArmor(input);
  const bodies: Buffer[] = [];
  for (let at = 0; at + 6 <= bytes.length && bytes[at]! & 0x80;) {
    const { tag, headerLength, length } = headerOf(bytes.subarray(at));
    if (tags.includes(tag)) bodies.push(bytes.subarray(at + headerLength, at + headerLength + length));
    at += headerLength + length;
  }
  return bodies;
}

function headerOf(bytes: Buffer): { tag: number; headerLength: number; length: number } {
  const [first = 0, second = 0, third = 0] = bytes;
  if (!(first & 0x40)) {
    const size = [1, 2, 4][first & 3] ?? 0;
    return { tag: (first >> 2) & 15, headerLength: 1 + size, length: size ? bytes.readUIntBE(1, size) : bytes.length };
  }
  const tag = first & 0x3f;
  if (second < 192) return { tag, headerLength: 2, length: second };
  if (second < 224) return { tag, headerLength: 3, length: ((second - 192) << 8) + third + 192 };
  return { tag, headerLength: 6, length: bytes.readUInt32BE(2) };
}

function withoutArmor(input: Buffer): Buffer {
  const lines = input.toString("latin1").split("\n");
  if (!lines.some((line) => line.includes("-----BEGIN PGP"))) return input;
  // Leaves out the frame, the headers and the checksum, which starts with "=".
  return Buffer.from(lines.filter((line) => /^[a-z\d+/]+=*$/i.test(line.trim())).join(""), "base64");
}

/** Each is its length in bits, and then its bytes with no leading zero. */
function integersIn(bytes: Buffer): Buffer[] {
  const integers: Buffer[] = [];
  for (let at = 0; at + 2 <= bytes.length;) {
    const end = at + 2 + Math.ceil(bytes.readUInt16BE(at) / 8);
    integers.push(bytes.subarray(at + 2, end));
    at = end;
  }
  return integers;
}

function padded(integer: Buffer, length: number): Buffer {
  return Buffer.concat([Buffer.alloc(length - integer.length), integer]);
}
