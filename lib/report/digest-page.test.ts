import { expect, test } from "vitest";
import type { Digest, DigestResource } from "./digest";
import { pageOfDigest, RESOURCES_A_PAGE } from "./digest-page";

const COUNT = 5000;
const resources = Array.from({ length: COUNT }, (_, index): DigestResource => {
  const source = { file: `${index}.tf`, line: 3, commit: null };
  return {
    address: `aws_instance.r${index}`,
    type: "aws_instance",
    status: "drift",
    changes: [{ field: "ami", declared: "a", state: "a", live: "b", cause: "cloud", source }],
    findings: [{ field: "ami", state: index === 0 ? "ignored" : "open", severity: index % 4000 ? "low" : "critical" }],
  };
});
const files = resources.map((_, index) => ({ file: `${index}.tf`, firstLine: 1, text: "1\n2\n3\n4\n5" }));
const digest: Digest = {
  formatVersion: 1,
  title: "",
  createdAt: "",
  stacks: [{ name: "app", scannedAt: null, commits: {}, resources, files }],
};

test("a page holds the worst open findings and only their lines, with the whole report's totals", () => {
  const { digest: page, totals } = pageOfDigest(digest, 0);
  expect(totals).toEqual({ resources: COUNT, open: COUNT - 1, ignored: 1, resolved: 0, unchecked: 0, inPart: 0 });
  expect(page.stacks[0]!.resources[0]!.address).toBe("aws_instance.r4000");
  expect(page.stacks[0]!.files).toHaveLength(RESOURCES_A_PAGE);
  expect(JSON.stringify(page).length).toBeLessThan(JSON.stringify(digest).length / 20);
});

test("the pages hold each resource once, and an offset out of range gives the nearest", () => {
  const small = { ...digest, stacks: [{ ...digest.stacks[0]!, resources: resources.slice(0, 450) }] };
  const shown = [0, 200, 400].flatMap((offset) => pageOfDigest(small, offset).digest.stacks[0]!.resources);
  expect([shown.length, new Set(shown).size]).toEqual([450, 450]);
  expect([-5, 250, Infinity].map((offset) => pageOfDigest(small, offset).offset)).toEqual([0, 200, 400]);
});
