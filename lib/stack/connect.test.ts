import { expect, test } from "vitest";
import { ACCOUNT, fakeSession, scanFake, stateOf } from "../../e2e/integration/scan/fake-stack";
import { registeredAccounts } from "./connect";
import { pairByBackend } from "./pairing/by-backend";
import { providerUses } from "./provider-uses";

const OTHER = "222222222222";
const STATE = {
  "aws_cloudwatch_log_group.home": {},
  "aws_cloudwatch_log_group.away": { $alias: "east", arn: `arn:aws:logs:us-east-1:${OTHER}:away` },
};
const account = (id: string, live: Record<string, object>) => {
  const session = fakeSession(live, id);
  return { id, name: id, cloud: "aws" as const, regions: ["eu-west-1"], session: () => session };
};
const [home, away] = [account(ACCOUNT, { home: {} }), account(OTHER, { away: {} })];
const scan = async (...mapping: Parameters<typeof registeredAccounts>) =>
  (await scanFake(undefined, STATE, {}, { connect: registeredAccounts(...mapping) })).resources;

test("each provider alias gets the account and region of its ARNs", async () => {
  expect(providerUses(stateOf(STATE))).toMatchObject([
    { key: "aws", account: ACCOUNT, region: "eu-west-1", resources: 1 },
    { key: "aws.east", account: OTHER, region: "us-east-1", resources: 1 },
  ]);
  expect(await scan([away, home])).toMatchObject([
    { status: "in-sync", account: ACCOUNT },
    { status: "in-sync", account: OTHER },
  ]);
});

test("an unmapped, mismatched or left-out alias is unchecked, and the others are scanned", async () => {
  const [first, unmapped] = await scan([{ ...home, cloudId: ACCOUNT }]);
  expect(first!.status).toBe("in-sync");
  expect(unmapped).toMatchObject({
    status: "unchecked",
    failed: true,
    reason: expect.stringContaining(`account ${OTHER}`),
  });
  const [, mismatched] = await scan([home, away], { "aws.east": { accountId: ACCOUNT } });
  expect(mismatched).toMatchObject({ status: "unchecked", failed: true, reason: expect.stringContaining(ACCOUNT) });
  const [, leftOut] = await scan([home], { "aws.east": { accountId: null } });
  expect([leftOut!.status, leftOut!.failed]).toEqual(["unchecked", undefined]);
});

test("states pair with the one root whose block names them, workspaces included", () => {
  const root = (dir: string, key: string): any => ({
    dir,
    kind: "terraform",
    backend: { type: "s3", config: { bucket: "b", key, use_lockfile: true } },
  });
  const state = (key: string) => ({ type: "s3" as const, bucket: "b", key, workspace: "default" });
  const pairs = pairByBackend(["app", "env:/blue/app", "twice", "stray"].map(state), [
    root("app", "app"),
    root("a", "twice"),
    root("b", "twice"),
  ]);
  expect(pairs).toMatchObject([
    { root: "app", location: { workspace: "default", lockfile: true } },
    { root: "app", location: { workspace: "blue" } },
    { candidates: ["a", "b"] },
    { candidates: [] },
  ]);
  expect(pairs[2]!.root).toBeUndefined();
});
