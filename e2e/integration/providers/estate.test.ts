/** The full scan against `terraform plan`, on types that the sweep does not know. */
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { kindOf } from "../../../lib/clouds";
import { MASK, type Report } from "../../../lib/report/types";
import { ownershipOf } from "../../../lib/stack/ownership";
import { parseState } from "../../../lib/terraform/state";
import {
  isWrite,
  type Moto,
  runOrThrow,
  type Scan,
  scanJson,
  sealedEnvironment,
  startMoto,
  startProxy,
  tempFolder,
  terraformIn,
} from "../../support";
import { pending } from "../../support/pending";
import { CHANGES } from "./changes";
import { applyEstate, type Estate } from "./estate";
import { repairInProcess } from "./revert";
import { searchAccount } from "./search";
import { byArgument, plannedArguments, problems } from "./observe";

const EXPECTED = Object.fromEntries(Object.entries(CHANGES).map(([address, { fields }]) => [address, fields]));

let moto: Moto;
let proxy: Awaited<ReturnType<typeof startProxy>>;
let estate: Estate;
let clean: Scan, drifted: Scan, deep: Scan, refreshed: Scan;
let inventory: Report;
let plan: any;

/** In a copy, so that the estate's own state and code stay as they were applied. */
async function scanAfterRefreshAndCommit(): Promise<Scan> {
  const copy = await tempFolder();
  cpSync(estate.repository.path, copy, { recursive: true, verbatimSymlinks: true });
  await terraformIn(copy, { env: { ...moto.env, TF_VAR_release: "v7" } }).apply("-refresh-only");
  const file = join(copy, "data.tf");
  writeFileSync(file, readFileSync(file, "utf8").replace('name = "raw"', 'name = "raw"\n  description = "As it came"'));
  await runOrThrow("git", ["commit", "-qam", "Describe the raw data"], { cwd: copy, env: sealedEnvironment() });
  return scanJson(copy, moto.env, "--inputs-complete");
}

beforeAll(async () => {
  moto = await startMoto();
  [proxy, estate] = await Promise.all([startProxy(moto.url), applyEstate(moto)]);
  const recorded = () => scanJson(estate.repository.path, { ...moto.env, ...proxy.env });
  const state = parseState(readFileSync(join(estate.repository.path, "terraform.tfstate")), "the estate");
  // As a state from before identities has it.
  for (const instance of state.instances.values()) delete instance.identity;
  [clean, inventory] = await Promise.all([recorded(), searchAccount(moto, { owned: ownershipOf(state) })]);
  await estate.makeChanges();
  [drifted, plan, refreshed] = await Promise.all([
    recorded(),
    estate.terraform.plan("-parallelism=30", "-lock=false"),
    scanAfterRefreshAndCommit(),
  ]);
  const planFile = join(await tempFolder({ "plan.json": JSON.stringify(plan) }), "plan.json");
  deep = await scanJson(estate.repository.path, moto.env, "--plan", planFile);
});
afterAll(() => Promise.all([proxy?.stop(), moto?.stop()]));

const changesIn = ({ report }: Scan) =>
  report.resources.flatMap(({ address, changes }) => changes.map((change) => ({ address, ...change })));
const lineAt = ({ file, line }: any) => estate.files[file].split("\n")[line - 1].trim().replace(/ +/g, " ");

describe("as it was applied", () => {
  test("it has at least 40 types that the sweep does not know", () => {
    const types = new Set(Object.keys(CHANGES).map((address) => address.split(".")[0]));
    expect([...types].filter((type) => !kindOf(type)).length).toBeGreaterThanOrEqual(40);
  });

  test("it scans clean, with every declared argument compared", () => {
    expect(problems(clean)).toEqual({});
    expect(clean).toMatchObject({ code: 0, report: { mode: "full", diagnostics: [] } });
    expect(clean.report.resources.filter(({ notCompared }) => notCompared)).toEqual([]);
    expect(clean.stdout).not.toContain("The next apply");
  });

  test("none of it is called unmanaged", () => {
    expect(inventory.resources).toEqual([]);
    expect(inventory.searches![0].types).toEqual(expect.arrayContaining(["aws_eks_cluster", "aws_kms_alias"]));
  });

  test("the report says where the state stood in for an unknown value", () => {
    const assumed = clean.report.resources.flatMap(({ type, assumed = [] }) => assumed.map((it) => `${type} ${it}`));
    expect(assumed.sort()).toEqual([
      "aws_cognito_user_group description",
      "aws_ec2_managed_prefix_list entry.description",
      "aws_glue_catalog_table parameters.release",
      "aws_launch_template user_data",
      "aws_wafv2_regex_pattern_set regular_expression.regex_string",
    ]);
  });
});

describe("after a change to each type", () => {
  test("the scan names each change, and nothing else", () => {
    expect(problems(drifted)).toEqual(EXPECTED);
    expect(drifted.code).toBe(2);
  });

  test("Terraform names the same resources and arguments", () => {
    expect(plannedArguments(plan)).toEqual(byArgument(problems(drifted)));
  });

  test("a scan of Terraform's plan names the same fields", () => {
    expect(problems(deep)).toEqual(EXPECTED);
  });

  test("the cause of each is the cloud", () => {
    expect(changesIn(drifted).filter(({ cause }) => cause !== "cloud")).toEqual([]);
  });

  test("a change forces a replacement just where Terraform replaces", () => {
    const forced = changesIn(drifted).filter(({ forcesReplacement }) => forcesReplacement);
    const replaced = plan.resource_changes.filter(({ change }) => change.actions.length === 2);
    const expected = Object.keys(CHANGES).filter((address) => CHANGES[address].replaces);
    for (const found of [forced, replaced]) expect(found.map(({ address }) => address).sort()).toEqual(expected.sort());
  });

  test.each([
    ["aws_eks_cluster.it", 'enabled_cluster_log_types = ["api", "audit"]'],
    ["aws_eks_node_group.it", "max_size = 4"],
    ["aws_cloudwatch_event_rule.it", 'state = "ENABLED"'],
    ["aws_cloudwatch_event_bus.it", 'tags = { team = "core" }'],
    ["aws_s3_bucket_cors_configuration.it", 'allowed_origins = ["https://shop.example.com"]'],
  ])("%s points at the line that declares the value", (address, text) => {
    const { origin } = drifted.resource(address).changes[0];
    expect(lineAt(origin)).toBe(text);
    expect(origin!.commit).toMatch(/^[\da-f]{40}$/);
  });

  test("a set of blocks shows only the item that came", () => {
    expect(drifted.resource("aws_network_acl.it").changes).toMatchObject([{ added: [{ rule_no: 90 }], removed: [] }]);
  });

  test("a change to an unknown value is held to the state, and says so", () => {
    expect(drifted.resource("aws_cognito_user_group.it").changes[0]).toMatchObject({
      declared: "Release v7",
      declaredUnknown: expect.stringContaining("var.release"),
    });
  });

  test("what ignore_changes covers is listed apart", () => {
    const ignored = (address: string) => drifted.resource(address).ignored!.map(({ field }) => field);
    expect(ignored("aws_cloudwatch_event_bus.it")).toEqual(["tags.reviewed"]);
    expect(ignored("aws_eks_node_group.it")).toContain("scaling_config.desired_size");
    expect(ignored('aws_s3_bucket.buckets["site"]')).toContain("tags.team");
  });

  test("no scan shows a secret", () => {
    expect(drifted.resource("aws_cloudwatch_event_target.it").changes).toMatchObject([{ declared: MASK, live: MASK }]);
    for (const { stdout, stderr } of [clean, drifted, deep, refreshed])
      expect(stdout + stderr).not.toContain("planted");
  });

  test("no scan writes", () => {
    // Resource Groups sends its reads by POST.
    const reads = ["/get-group", "/get-group-query", "/get-group-configuration"];
    expect(proxy.calls.length).toBeGreaterThan(Object.keys(CHANGES).length * 2);
    expect(proxy.calls.filter((call) => isWrite(call) && !reads.includes(call.path))).toEqual([]);
  });
});

describe("after a refresh and a commit", () => {
  const COMMITTED = "aws_glue_catalog_database.raw";

  test("the changes are still found, but for the one whose only record was the state", () => {
    expect(problems(refreshed)).toEqual({
      ...EXPECTED,
      "aws_cognito_user_group.it": ["precedence"],
      [COMMITTED]: ["description"],
    });
  });

  test("what the refresh absorbed is masked, and the commit is unapplied", () => {
    const others = changesIn(refreshed).filter(({ cause }) => cause !== "masked");
    expect(Object.fromEntries(others.map(({ address, cause }) => [address, cause]))).toEqual({
      [COMMITTED]: "unapplied",
      // These sets hold an unknown value, so the history cannot say what the code once asked for.
      "aws_ec2_managed_prefix_list.it": "undetermined",
      "aws_wafv2_regex_pattern_set.it": "undetermined",
    });
  });
});

describe("reverting through the provider", () => {
  const inPlace = Object.keys(CHANGES).filter(
    (address) => !CHANGES[address].replaces && EXPECTED[address][0] !== "missing",
  );
  const stateText = () => readFileSync(join(estate.repository.path, "terraform.tfstate"), "utf8");
  let before: string, reverted: Awaited<ReturnType<typeof repairInProcess>>, left: string[];

  beforeAll(async () => {
    before = stateText();
    reverted = await repairInProcess("revert", estate.repository.path, moto.env, inPlace);
    left = await pending(estate.terraform, "-parallelism=30");
  });

  test("every change that needs no replacement is reverted, so that Terraform plans only the others", () => {
    expect(reverted.outcome.status, reverted.outcome.message).toBe("succeeded");
    expect(reverted.outcome.message).not.toMatch(/also reset|changed meanwhile/);
    expect(left.map((line) => line.split(" ")[1]).sort()).toEqual(
      Object.keys(CHANGES)
        .filter((address) => !inPlace.includes(address))
        .sort(),
    );
  });

  test("the preview names just the fields that the scan found, and no call of our own", () => {
    const { subjects, operation } = reverted.plan as any;
    const shown = subjects.map(({ address, changes }) => [address, changes.map(({ field }) => field).sort()]);
    expect(Object.fromEntries(shown)).toEqual(
      Object.fromEntries(inPlace.map((address) => [address, EXPECTED[address]])),
    );
    expect(operation.resources.filter(({ provider }) => !provider)).toEqual([]);
  });

  test("the state is not written, and no secret is in the plan or the journal", () => {
    expect(stateText()).toBe(before);
    expect(JSON.stringify(reverted)).not.toContain("planted");
  });
});
