import { expect, test } from "vitest";
import { mergeSecrets, secretNames } from "./secrets";

test("a secret left out is kept, an empty one is removed, and a new key drops the old session token", () => {
  const stored = { token: "a", passphrase: "b", read: { secretAccessKey: "c", sessionToken: "d" } };
  const merged = mergeSecrets<any>(stored, { passphrase: "", read: { secretAccessKey: "e" } });
  expect(merged).toEqual({ token: "a", read: { secretAccessKey: "e" } });
  expect(secretNames(merged)).toEqual(["token", "read.secretAccessKey"]);
});
