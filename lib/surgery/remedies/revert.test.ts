/** What a revert asks of a provider, and what it refuses. The real provider is in e2e/integration. */
import { fileURLToPath } from "node:url";
import { afterAll, describe, expect, test, vi } from "vitest";
import { ACCOUNT, fakeSession, stateFile, stateOf } from "../../../e2e/integration/scan/fake-stack";
import { fakeProvider, hostingOf } from "../../../e2e/support/fake-provider";
import { removeTempFolders, tempFolder } from "../../../e2e/support/folders";
import { executeInMemory, memoryVault } from "../../../e2e/support/surgery";
import { UserError } from "../../base/user-error";
import type { ResourceSchema } from "../../providers/types";
import { openLocalStack } from "../../stack/local/open";
import { parseState } from "../../terraform/state";
import { readPlanFile } from "../local/plan-file";
import { explainDenial } from "../../readers/provider/denials";
import { planSurgery, planUndo } from "../plan/planner";
import { resolveTarget } from "../plan/planning";
import { withoutKeptItems } from "../plan/preview";
import { obstacleToRestoring } from "./excise";

afterAll(removeTempFolders);

const TEXT = { type: "string", optional: true } as const;
const COMPUTED = { type: "string", computed: true } as const;
const bare = { nesting: "list", attributes: {}, blocks: {} } as const;
const SCHEMA: ResourceSchema = {
  version: 0,
  attributes: {
    ...{ id: COMPUTED, arn: COMPUTED, name: { ...TEXT, computed: true } },
    ...{ note: TEXT, size: TEXT, filename: TEXT, architectures: TEXT, phrase: { ...TEXT, sensitive: true } },
    ...{ phrase_wo: { ...TEXT, writeOnly: true }, phrase_wo_version: TEXT },
  },
  blocks: {
    limits: { nesting: "list", attributes: { low: TEXT, high: TEXT }, blocks: {} },
    action: { nesting: "list", attributes: {}, blocks: { allow: bare, deny: bare } },
  },
};

async function stackWith(files: Record<string, string>, session: object) {
  const stack = await openLocalStack(await tempFolder(files));
  return { ...stack, others: async () => [], connect: () => async () => ({ session, region: "eu-west-1" }) } as any;
}

/** One resource, whose `cloud` an apply changes. `var.x` is unknown. `replan` stands for the provider's own logic. */
async function thing(body: string, state: any, drift: any, { type = "aws_thing", replan = (plan) => plan }: any = {}) {
  const cloud = { it: { ...drift } };
  const base = fakeProvider(SCHEMA, cloud);
  const plan = vi.fn(async (prior, config) => replan(await base.plan(prior, config), config));
  const apply = vi.fn(async (prior, { planned }) => ({ ...prior, value: (cloud.it = planned) }));
  const hosting = hostingOf({ ...base, plan, apply });
  const target = `${type}.it`;
  const files = {
    "main.tf": `variable "x" {}\nresource "${type}" "it" {\n${body}\n}\n`,
    "terraform.tfstate": stateFile({ [target]: state }),
  };
  const stack = { ...(await stackWith(files, fakeSession({}))), providers: async () => hosting };
  const vault = memoryVault();
  const draft = (...fields: string[]) => planSurgery(stack, { kind: "revert", targets: [{ target, fields }] }, vault);
  const run = (planned, entries = []) => executeInMemory(planned, stack, vault, entries);
  const revert = async (...fields: string[]) => {
    const planned = await draft(...fields);
    expect(await run(planned)).toMatchObject({ status: "succeeded" });
    return planned;
  };
  return { cloud, plan, apply, hosting, draft, run, revert, undo: (done) => planUndo(stack, done, vault) };
}

const NOTE = ['note = "a"', { note: "a" }, { note: "b" }] as const;

describe("what was not chosen keeps its live value", () => {
  test("another argument of the same block, and one whose value is unknown", async () => {
    const code = 'size = var.x\nlimits {\nlow = "1"\nhigh = "2"\n}';
    const it = await thing(
      code,
      { size: "s", limits: [{ low: "1", high: "2" }] },
      { size: "m", limits: [{ low: "3", high: "4" }] },
    );
    await it.revert("limits.low");
    expect(it.cloud.it).toMatchObject({ size: "m", limits: [{ low: "1", high: "4" }] });
  });

  test("blocks that a commit adds, or swaps, and that were never applied", async () => {
    const code = 'note = "a"\nlimits {\nlow = "1"\n}\naction {\nallow {}\n}';
    const it = await thing(code, { note: "a", action: [{ deny: [{}] }] }, { note: "b" });
    await it.revert("note");
    expect(it.cloud.it).toMatchObject({ note: "a", limits: [], action: [{ allow: [], deny: [{}] }] });
  });

  test("an undo takes a restored block out again", async () => {
    const it = await thing('limits {\nlow = "1"\n}', { limits: [{ low: "1" }] }, { limits: [] });
    await it.run(await it.undo(await it.revert()));
    expect(it.cloud.it.limits).toEqual([]);
  });
});

describe("a plan is refused, with the way on, when it would", () => {
  test.each([
    ["replace the resource", { replacePaths: [["note"]] }, /only a replacement restores it.*saved plan/],
    ["give it another id", { unknownPaths: [["id"]], legacyTypeSystem: true }, /id would change.*saved plan/],
  ])("%s", async (_, answer, reason) => {
    const it = await thing(...NOTE, { replan: (plan) => ({ ...plan, ...answer }) });
    await expect(it.draft()).rejects.toThrow(reason);
  });

  test("deploy a commit along with the chosen field", async () => {
    const replan = (plan) => ({ ...plan, planned: { ...plan.planned, size: "new" } });
    const it = await thing('note = "a"\nsize = "new"', { note: "a", size: "old" }, { note: "b" }, { replan });
    await expect(it.draft("note")).rejects.toThrow(/also change size, which was not chosen.*saved plan/);
  });

  test("upload a function's package again", async () => {
    const state = { filename: "app.zip", architectures: "arm64" };
    const it = await thing(
      'filename = "app.zip"\narchitectures = "arm64"',
      state,
      { architectures: "x86_64" },
      { type: "aws_lambda_function" },
    );
    await expect(it.draft("architectures")).rejects.toThrow(/deploy the function's package again.*saved plan/);
  });

  test("write the state's hash of a value that is unknown", async () => {
    const it = await thing("note = var.x", { note: "a".repeat(40) }, { note: "b".repeat(40) });
    await expect(it.draft()).rejects.toThrow(/only a hash of note/);
  });

  test("send a write-only value that has no version", async () => {
    const it = await thing('note = "a"\nphrase_wo = var.x', NOTE[1], NOTE[2]);
    await expect(it.draft()).rejects.toThrow(/write phrase_wo again/);
  });
});

test("a write-only value with a version is never sent, and a password that may be is warned of", async () => {
  const state = { note: "a", phrase: "planted-phrase", phrase_wo_version: "1" };
  const it = await thing(
    'note = "a"\nphrase = "planted-phrase"\nphrase_wo = var.x\nphrase_wo_version = "1"',
    state,
    NOTE[2],
  );
  const plan = await it.revert();
  expect(it.plan.mock.lastCall![1].phrase_wo).toBeNull();
  expect(plan.warnings).toEqual([expect.stringContaining("may send phrase again")]);
  expect(JSON.stringify(plan)).not.toContain("planted");
});

describe("execution", () => {
  test("is stale under another version of the provider", async () => {
    const it = await thing(...NOTE);
    const plan = await it.draft();
    it.hosting.installer.install = async ({ source }) => ({ source, version: "2.0.0", binary: "", hash: "fake" });
    expect(await it.run(plan)).toMatchObject({
      status: "stale",
      message: expect.stringMatching(/aws 1.0.0.*aws 2.0.0/),
    });
    expect(it.apply).not.toHaveBeenCalled();
  });

  test("puts back what the provider's update reset without planning it", async () => {
    const it = await thing('note = "a"\nsize = "s"', { note: "a", size: "s" }, NOTE[2]);
    it.apply.mockImplementationOnce(async (prior, { planned }) => ({
      ...prior,
      value: (it.cloud.it = { ...planned, size: null }),
    }));
    expect(await it.run(await it.draft())).toMatchObject({
      status: "succeeded",
      message: expect.stringContaining("also reset size"),
    });
    expect(it.cloud.it).toMatchObject({ note: "a", size: "s" });
  });

  test("succeeds when only the provider's answer was lost, and hides a secret that it quotes", async () => {
    const it = await thing('phrase = "planted-code"', { phrase: "planted-code" }, { phrase: "planted-live" });
    it.apply.mockImplementationOnce(async (_, { planned }) => {
      it.cloud.it = planned;
      throw new UserError("No answer to planted-live → planted-code");
    });
    const outcome = await it.run(await it.draft());
    expect(outcome).toMatchObject({ status: "succeeded", message: expect.stringContaining("had made the change") });
    expect(outcome.message).not.toContain("planted");
  });

  test("does not go on over a change that someone made after it failed", async () => {
    const it = await thing(...NOTE);
    const [plan, entries] = [await it.draft(), []];
    it.apply.mockRejectedValueOnce(new UserError("Busy"));
    expect(await it.run(plan, entries)).toMatchObject({ status: "failed", retryable: true });
    it.cloud.it.note = "theirs";
    expect(await it.run(plan, entries)).toMatchObject({ status: "stale" });
    expect(it.cloud.it.note).toBe("theirs");
  });
});

// Never regenerate this file: the first release made it.
test("a released plan file still makes its own calls", async () => {
  const { plan } = await readPlanFile(fileURLToPath(new URL("../fixtures/revert-plan-v1.json", import.meta.url)));
  const live = {
    web: { instance_type: "t3.large", instance_state: "running" },
    mode: { type: "String", value: "fast", tier: "Standard" },
  };
  const run = vi.fn(async ({ action }, _region, secrets) => {
    if (action === "ModifyInstanceAttribute") live.web.instance_type = "t3.small";
    if (action === "PutParameter") live.mode.value = secrets.value;
  });
  const readFresh = async (_, { id }) => ({ status: "found", live: live[id], unread: {} });
  const state = stateFile({
    "aws_instance.web": { instance_type: "t3.small" },
    "aws_ssm_parameter.mode": { type: "String", value: "safe", tier: "Standard" },
  });
  const opened = await stackWith(
    { "main.tf": "", "terraform.tfstate": state },
    { ...fakeSession(live), run, readFresh },
  );
  const stack = { ...opened, code: async () => undefined };
  const outcome = await executeInMemory({ ...plan, location: stack.source.location }, stack, memoryVault());
  expect(outcome.status, outcome.message).toBe("succeeded");
  const calls = (plan.operation as any).resources.flatMap(({ steps, always }) => [...steps, ...always]);
  expect(run.mock.calls.map(([call]) => call)).toEqual(calls);
});

test("an excised instance goes back beside one that has another key of the same provider", () => {
  const stateWith = (...providers: string[]) => {
    const instances = providers.map((alias, index_key) => ({
      index_key,
      provider: `provider["hashicorp/aws"].${alias}`,
      attributes: {},
    }));
    const resources = [{ mode: "managed", type: "aws_vpc", name: "site", instances }];
    return parseState(Buffer.from(JSON.stringify({ version: 4, serial: 1, lineage: "a", resources })));
  };
  const excised = [...stateWith('site["east"]', 'site["west"]').instances.values()].slice(1);
  expect(obstacleToRestoring(stateWith('site["east"]'), excised)).toBeUndefined();
  expect(obstacleToRestoring(stateWith('other["east"]'), excised)).toContain("another provider configuration");
});

test("an excised instance does not go back while another address manages the same resource", () => {
  const obstacle = (id: string) => {
    const [excised, imported] = ["old", "new"].map((name) => stateOf({ [`x_thing.${name}`]: { id, arn: undefined } }));
    return obstacleToRestoring(imported!, [...excised!.instances.values()]);
  };
  expect(obstacle("/subscriptions/1/resourceGroups/a")).toContain("now managed as x_thing.new");
  expect(obstacle("projects/a/topics/b")).toContain("now managed as x_thing.new");
  expect(obstacle("a-bare-name")).toBeUndefined();
});

test("a CRN names the instance in its own account and region", () => {
  const type = "aws_cloudwatch_log_group";
  const inRegion = (region: string) => ({ id: "app", name: "app", arn: `arn:aws:logs:${region}:${ACCOUNT}:app` });
  const state = stateOf({ [`${type}.east`]: inRegion("us-east-1"), [`${type}.west`]: inRegion("us-west-2") });
  expect(resolveTarget(state, `crn:aws:${ACCOUNT}:us-west-2:${type}:app`)).toBe(`${type}.west`);
  expect(() => resolveTarget(state, `crn:aws:222222222222:us-west-2:${type}:app`)).toThrow("0 instances");
});

test.each([
  ["AccessDenied: User: a is not authorized to perform: iam:TagRole on resource", "lack iam:TagRole."],
  ["operation error S3: PutBucketCors, https response error StatusCode: 403", "call PutBucketCors of S3."],
  ["Error 403: Required 'compute.instances.stop' permission for 'a', forbidden", "lack compute.instances.stop."],
  [
    "AuthorizationFailed: no authorization to perform action 'Microsoft.Web/sites/write'",
    "lack Microsoft.Web/sites/write.",
  ],
])("a denial names what is missing: %s", (message, named) => expect(explainDenial(message)).toContain(named));

test("a preview leaves out the blocks that stay", () => {
  const change = { field: "rule", from: [{ port: 443 }, { port: 22 }], to: [{ port: 443 }] };
  expect(withoutKeptItems(change)).toEqual({ from: [{ port: 22 }], to: [], kept: 1 });
});
