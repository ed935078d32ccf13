import fc from "fast-check";
import { describe, expect, test } from "vitest";
// Made by GnuPG with `gpg --detach-sign` and `gpg --armor --export`.
import fixture from "./fixtures/gpg-signatures.json";
import { isSignedBy } from "./openpgp";

const document = Buffer.from(fixture.document);
const keys = fixture.signers.map(({ key }) => key);

describe.each(fixture.signers)("a signature by $name", ({ key, signature: base64 }) => {
  const signature = Buffer.from(base64, "base64");

  test("is good for its own key, among others and with CRLF", () => {
    expect(isSignedBy(keys, document, signature)).toBe(true);
    expect(isSignedBy([key.replaceAll("\n", "\r\n")], document, signature)).toBe(true);
  });

  test("is bad for other keys", () => {
    const others = keys.filter((other) => other !== key);
    expect(isSignedBy(others, document, signature)).toBe(false);
  });

  test("is bad once any byte of the document changes", () => {
    for (const at of document.keys()) {
      const changed = Buffer.from(document);
      changed[at]! ^= 1;
      expect(isSignedBy([key], changed, signature)).toBe(false);
    }
  });
});

test("SHA-1 is refused", () => {
  expect(isSignedBy(keys, document, Buffer.from(fixture.sha1Signature, "base64"))).toBe(false);
});

test("a cut or random signature or key is bad, and never throws", () => {
  const whole = Buffer.from(fixture.signers[0]!.signature, "base64");
  for (const length of whole.keys()) expect(isSignedBy(keys, document, whole.subarray(0, length))).toBe(false);
  fc.assert(
    fc.property(fc.uint8Array({ size: "medium" }), (bytes) => {
      const armored = `-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n${Buffer.from(bytes).toString("base64")}\n`;
      return !isSignedBy(keys, document, Buffer.from(bytes)) && !isSignedBy([armored], document, whole);
    }),
    { seed: 1 },
  );
});
