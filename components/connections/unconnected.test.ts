import { expect, test } from "vitest";
import { accountConfigSchema } from "@/lib/clouds/account";
import { unconnectedIn } from "./unconnected";

const aws = (account: string, resources: number) => ({ key: "aws", cloud: "aws" as const, account, resources });
const other = (source: string, resources: number) => ({ key: source, cloud: "other" as const, source, resources });
const STATES = [
  { providers: [aws("1", 9), other("acme/a", 2), other("acme/a", 3), other("acme/read-only", 0)] },
  { providers: [aws("2", 4), other("acme/a", 1), other("acme/b", 7)] },
];

test("each account and provider that nothing reaches is listed once, with what it would add", () => {
  const config = accountConfigSchema.parse({ cloud: "aws", regions: ["eu-west-1"], read: { method: "ambient" } });
  const accounts = [
    { config, cloudId: "1" },
    { config: accountConfigSchema.parse({ cloud: "other", source: "Acme/B", read: {} }), cloudId: "b.main" },
  ];
  expect(unconnectedIn(STATES, accounts)).toEqual([
    { cloud: "other", source: "acme/a", resources: 6, states: 2 },
    { cloud: "aws", account: "2", resources: 4, states: 1 },
  ]);
  expect(unconnectedIn(STATES, []).map(({ resources }) => resources)).toEqual([9, 7, 6, 4]);
});
