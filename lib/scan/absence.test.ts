import { describe, expect, test } from "vitest";
import { ACCOUNT, fakeSession } from "../../e2e/integration/scan/fake-stack";
import { planReader } from "../readers/plan/reader";
import type { Reader } from "../readers/types";
import type { Scope } from "../report/types";
import { checkPlan } from "../terraform/plan-json";
import { parseState } from "../terraform/state";
import { compare } from "./compare";

type Fate = "found" | "gone" | "gone, and not in the code";
type Stack = Record<string, Fate>;

const [ROLE, SCHEMA, PUBLIC] = ["postgresql_role.app", "postgresql_schema.sales", "postgresql_schema.public"];
const [LOGS, GLUE, JOB] = ["aws_cloudwatch_log_group.app", "aws_glue_catalog_database.app", "aws_glue_job.app"];

function objectsOf(stack: Stack, more = {}) {
  return Object.entries(stack).map(([address, fate]) => {
    const [type, name] = address.split(".") as [string, string];
    const provider_name = `registry.terraform.io/hashicorp/${type.split("_")[0]}`;
    return { address, mode: "managed", type, name, provider_name, fate, values: { id: name, name, ...more } };
  });
}

function planOf(stack: Stack, more = {}): Reader {
  const objects = objectsOf(stack, more);
  const [found, gone] = [true, false].map((wanted) => objects.filter(({ fate }) => (fate === "found") === wanted));
  const as = (action: string) => (one: (typeof objects)[number]) => ({
    ...one,
    change: { actions: [action], before: one.values, after: one.values },
  });
  const plan = {
    format_version: "1.2",
    planned_values: {},
    prior_state: { values: { root_module: { resources: found } } },
    resource_drift: gone!.map(as("delete")),
    resource_changes: [...found!.map(as("no-op")), ...gone!.filter(({ fate }) => fate === "gone").map(as("create"))],
  };
  return planReader(checkPlan(plan));
}

/** `live` is what our own credentials find. Without it there are none, as for a plan from CI. */
async function scan(reader: Reader, { live, isPlanTargeted }: { live?: object; isPlanTargeted?: boolean } = {}) {
  const fake = fakeSession({ ...live });
  const readFresh = async (kind, target) => (await fake.read(kind, [target], { notBefore: 0 }))[0];
  const connect = live && (() => async () => ({ session: { ...fake, readFresh } as never, region: "eu-west-1" }));
  const stack = { name: "app", code: async () => undefined, connect };
  const { resources } = await compare(stack, reader, undefined, { isPlanTargeted });
  return Object.fromEntries(resources.map(({ result }) => [result.address, result]));
}

const statusOf = async (address: string, ...request: Parameters<typeof scan>) =>
  (await scan(...request))[address]!.status;

describe("a plan's word that a resource is gone", () => {
  test.each<[string, Stack, string]>([
    [ROLE, { [ROLE]: "gone", [PUBLIC]: "found", [LOGS]: "found" }, "unchecked"],
    [ROLE, { [ROLE]: "gone", [SCHEMA]: "found" }, "missing"],
    [GLUE, { [GLUE]: "gone", [LOGS]: "gone" }, "unchecked"],
    [GLUE, { [GLUE]: "gone", [LOGS]: "found" }, "missing"],
  ])("needs another that its provider found: %s in %j is %s", async (address, stack, status) => {
    expect(await statusOf(address, planOf(stack))).toBe(status);
  });

  test("needs the same before an orphan is said to be gone from the cloud too", async () => {
    const orphan: Stack = { [ROLE]: "gone, and not in the code" };
    expect((await scan(planOf(orphan)))[ROLE]).toMatchObject({ status: "orphaned", notes: undefined });
    expect((await scan(planOf({ ...orphan, [SCHEMA]: "found" })))[ROLE]!.notes).toHaveLength(1);
  });

  test.each([LOGS, GLUE])("is taken for %s in an account that the state names, and in no other", async (address) => {
    const arn = `arn:aws:x:eu-west-1:${ACCOUNT}:app`;
    expect(await statusOf(address, planOf({ [address]: "gone" }, { arn }), { live: {} })).toBe("missing");
    expect(await statusOf(address, planOf({ [address]: "gone" }), { live: {} })).toBe("unchecked");
  });

  test("is not taken for any type once the account has what the plan missed", async () => {
    const plan = planOf({ [JOB]: "gone", [LOGS]: "gone" }, { arn: `arn:aws:x:eu-west-1:${ACCOUNT}:app` });
    const results = await scan(plan, { live: { app: {} } });
    expect([results[JOB]!.status, results[LOGS]!.status]).toEqual(["unchecked", "unchecked"]);
  });

  test("is taken for what a person chose to recreate", async () => {
    expect(await statusOf(ROLE, planOf({ [ROLE]: "gone" }), { isPlanTargeted: true })).toBe("missing");
  });
});

test("a scan of a part needs the same proof as a scan of the whole", async () => {
  const resources = objectsOf({ [ROLE]: "gone", [SCHEMA]: "found" }).map(({ values, provider_name, ...rest }) => ({
    ...rest,
    provider: `provider["${provider_name}"]`,
    instances: [{ attributes: values }],
  }));
  const state = parseState(Buffer.from(JSON.stringify({ version: 4, serial: 1, lineage: "a", resources })));
  const readingOf = (address: string) =>
    address === ROLE ? ({ status: "absent" } as const) : ({ status: "found", live: {}, unread: {} } as const);
  const reader: Reader = {
    state: () => state,
    read: async ({ instances }) => ({
      mode: "full",
      reads: new Map(instances.map((instance) => [instance, { reading: readingOf(instance.address) }])),
    }),
  };
  const roleIn = async (scope?: Scope) =>
    (await compare({ name: "app", code: async () => undefined }, reader, scope)).resources[0]!.result;
  expect(await roleIn()).toMatchObject({ status: "missing" });
  expect(await roleIn({ addresses: [ROLE] })).toMatchObject({
    status: "unchecked",
    reason: expect.stringContaining("A scan of the whole stack"),
  });
});
