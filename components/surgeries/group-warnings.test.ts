import { expect, test } from "vitest";
import { groupWarnings } from "./group-warnings";

test("a warning that several resources share is given once, with each of them", () => {
  const [a, b] = ["aws_s3_bucket.a", 'aws_s3_bucket.b["x: y"]'];
  expect(
    groupWarnings([`${a}: Tags are added.`, `${a}: Its ACL stays.`, `${b}: Tags are added.`, "Note: late."], [a, b]),
  ).toEqual([
    { text: "Tags are added.", addresses: [a, b] },
    { text: "Its ACL stays.", addresses: [a] },
    { text: "Note: late.", addresses: [] },
  ]);
});
