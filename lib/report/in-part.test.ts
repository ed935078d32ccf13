import { expect, test } from "vitest";
import type { Digest } from "./digest";
import { pageOfDigest } from "./digest-page";
import { childrenOf, placeResources } from "./digest-tree";
import { exportDigest } from "./export";
import type { ResourceResult } from "./types";

const resource = (name: string, rest: Partial<ResourceResult>): ResourceResult => ({
  address: `thing.${name}`,
  type: "thing",
  status: "in-sync",
  changes: [],
  ...rest,
});
const resources = [
  resource("whole", {}),
  resource("argument", { notCompared: ["script"] }),
  resource("part", { notChecked: { grants: "It needs a permission." } }),
  resource("shallow", { fellBack: true }),
  resource("moved", {
    status: "drift",
    changes: [{ field: "zone", declared: "a", state: "a", live: "b", cause: "cloud", forcesReplacement: true }],
  }),
];
const digest: Digest = {
  formatVersion: 1,
  title: "Scan 1",
  createdAt: "2026-01-05T10:00:00Z",
  stacks: [{ name: "app", scannedAt: null, resources, commits: {}, files: [] }],
};

test.each([
  ["csv", /thing\.moved.*,"yes"/],
  ["md", /this forces a replacement/],
  ["sarif", /this forces a replacement/],
] as const)("a %s export says what was left out, and what forces a replacement", (format, replacement) => {
  const body = exportDigest(digest, format).body.replaceAll("\\", "");
  expect(body).toMatch(/thing\.argument.*Not compared: script/);
  expect(body).toMatch(/thing\.part.*grants was not checked: It needs a permission/);
  expect(body).toMatch(/thing\.shallow.*only a quick scan/);
  expect(body).toMatch(replacement);
  expect(body).not.toContain("thing.whole");
});

test("a share counts and marks what is in sync only in part", () => {
  const placed = placeResources(digest);
  expect(pageOfDigest(digest, 0).totals.inPart).toBe(3);
  expect(childrenOf(placed, {})).toMatchObject([{ counts: { "in-sync": 4 }, inPart: 3 }]);
  const marked = childrenOf(placed, { account: "", stackId: "0" }).filter(({ inPart }) => inPart);
  expect(marked.map(({ label }) => label)).toEqual(["thing.argument", "thing.part", "thing.shallow"]);
});
