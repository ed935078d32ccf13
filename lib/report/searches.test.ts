import { expect, test } from "vitest";
import { inScope } from "./scope";
import { wasSearched } from "./searches";
import type { NotSearched, ResourceResult } from "./types";

const cluster: ResourceResult = {
  type: "aws_eks_cluster",
  account: "1",
  region: "eu-west-1",
  importAs: { identity: { name: "trial" } },
  status: "unmanaged",
  changes: [],
};
const cache = { ...cluster, type: "aws_elasticache_cluster", importAs: { id: "a" }, arn: "arn:a" };
const regions = ["eu-west-1", "us-east-1"];
const search = { account: "1", regions, types: [cluster.type], taggedIn: regions, notSearched: [] };
const indexOf = (type: string) => ({ name: "the index", types: [type] });
const missing = (cause: NotSearched["cause"], type: string, region: string) => ({
  notSearched: [{ cause, reason: "", types: [type], regions: [region] }],
});

test.each([
  ["its type was listed", cluster, {}, true],
  ["its type failed in another region", cluster, missing("failed", cluster.type, "us-east-1"), true],
  ["its type was denied", cluster, missing("denied", cluster.type, "eu-west-1"), false],
  ["no provider ran in its region", cluster, missing("no-provider", "*", "eu-west-1"), false],
  ["the search was quick", cluster, { types: ["aws_vpc"] }, false],
  ["its region was left out", cluster, { regions: ["us-east-1"] }, false],
  ["another account was searched", cluster, { account: "2" }, false],
  ["its tags were searched", cache, {}, true],
  ["the tagging API failed in its region", cache, { taggedIn: ["us-east-1"] }, false],
  ["an index gave its type in every region", cluster, { types: [], regions: [], index: indexOf("aws_eks_*") }, true],
  ["an index gave only other types", cluster, { types: [], index: indexOf("aws_vpc") }, false],
  ["it is global, and its account has no regions", { ...cluster, region: undefined }, { regions: [] }, true],
])("whether absence counts when %s", (_, resource, change, expected) => {
  expect(wasSearched([{ ...search, ...change }], resource)).toBe(expected);
});

test("a scope of types covers them in its region and globally, and nothing else", () => {
  const scope = { addresses: [], unmanaged: { region: "eu-west-1", types: ["aws_eks_*", "aws_iam_role"] } };
  const places = ["eu-west-1:aws_eks_cluster", ":aws_iam_role", "us-east-1:aws_eks_cluster", ":aws_iam_role_policy"];
  expect(places.map((place) => inScope(scope, `crn:aws:1:${place}:a`))).toEqual([true, true, false, false]);
});
