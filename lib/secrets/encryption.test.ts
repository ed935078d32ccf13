import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { decrypt, encrypt } from "./encryption";

test("only the right key opens an unaltered value", () => {
  const key = randomBytes(32);
  const sealed = encrypt(key, "pässword");
  expect(decrypt(key, sealed).toString()).toBe("pässword");
  expect(encrypt(key, "pässword")).not.toBe(sealed);
  expect(() => decrypt(randomBytes(32), sealed)).toThrow();
  expect(() => decrypt(key, sealed.slice(0, -8))).toThrow();
});
