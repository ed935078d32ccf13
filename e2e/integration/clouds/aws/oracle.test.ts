/** One estate with every AWS kind, applied by real Terraform. Hooks change it, in stages; tests only look. */
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { KINDS, openSession } from "../../../../lib/clouds";
import { awsPolicy } from "../../../../lib/clouds/aws/policies";
import { permissionFor } from "../../../../lib/clouds/aws/services";
import { findField } from "../../../../lib/drift/field-values";
import { isWrite, startMoto, startProxy, tempFolder, terraformIn } from "../../../support";
import { IS_THOROUGH } from "../../../support/thorough";
import { compare, findings, revertAll } from "../harness";
import { awsAccount } from "./account";
import { adoptionCode } from "./adoption";
import { CHANGES, sdkCaller } from "./changes";
import { startCloudWatchBridge } from "./cloudwatch-bridge";
import { estateFolder } from "./estate";
import { BEYOND_MOTO } from "./moto-gaps";

/** Optional and computed: unset in the code, they appear in Terraform's drift and not in its plan. */
const ONLY_AS_DRIFT = ["target_group_arns", "managed_policy_arns", "inline_policy", "versioning", "allocated_storage"];

/** What moto does not give back as AWS does, so that Terraform always plans to change it. */
const MOTO_NOISE = ["capacity_reservation_specification", "scaling_configuration"];

let moto, proxy, bridge, dir, terraform, account, clean, listed;

function changedAttributes(changes = []): Record<string, string[]> {
  const spelled = (value) => JSON.stringify(value ?? null).replaceAll(" ", "");
  const entries = changes.map(({ address, change: { before, after } }) => {
    if (!before || !after) return [address, ["missing"]];
    const changed = Object.keys(after).filter((name) => spelled(before[name]) !== spelled(after[name]));
    return [
      address,
      [...new Set(changed.map((name) => (name === "tags_all" ? "tags" : name)))].filter(
        (name) => !MOTO_NOISE.includes(name),
      ),
    ];
  });
  return Object.fromEntries(entries.filter(([, names]) => names.length > 0));
}

/** Through a proxy of its own, so that `proxy` records the sweep's calls alone. */
async function fullScan() {
  const own = await startProxy(moto.url);
  const resources = await compare(dir, awsAccount(own.url), "full", bridge.env).finally(() => own.stop());
  const found = Object.entries(findings(resources))
    .map(([address, fields]) => [address, fields.filter((field) => !MOTO_NOISE.includes(field.split(".")[0]))])
    .filter(([, fields]) => fields.length > 0);
  return { resources, findings: Object.fromEntries(found), writes: own.calls.filter(isWrite) };
}

const planned = (plan) =>
  changedAttributes(plan.resource_changes.filter(({ change }) => change.actions[0] !== "no-op"));

/** Each resource that the sweep read, by its id and from a listing, without the parts that a scan adds. */
async function readByListing() {
  const session = openSession(account);
  const notBefore = Date.now();
  const readings = clean
    .filter(({ read }) => read?.live)
    // Asking for many makes the session list.
    .map(async ({ read: { kind, target } }) => ({
      byId: (await session.readFresh(kind, target)).live,
      byListing: (await session.read(kind, Array(11).fill(target), { notBefore }))[0].live,
    }));
  return Promise.all(readings).finally(() => session.close());
}

beforeAll(async () => {
  moto = await startMoto();
  [proxy, bridge, dir] = await Promise.all([startProxy(moto.url), startCloudWatchBridge(moto.url), estateFolder()]);
  account = awsAccount(proxy.url);
  terraform = terraformIn(dir, { env: { ...moto.env, ...bridge.env } });
  await terraform.init();
  await terraform.apply("-parallelism=100");
  // moto drops the tags that come with CreateBucket.
  await terraform.apply("-target=aws_s3_bucket.it", "-target=aws_s3_bucket.configured");
  clean = await compare(dir, account);
  listed = await readByListing();
});
afterAll(() => Promise.all([proxy?.stop(), bridge?.stop(), moto?.stop()]));

test("an estate of every kind scans clean, without a write", () => {
  expect(findings(clean)).toEqual({});
  const inSync = new Set(clean.filter(({ result }) => result.status === "in-sync").map(({ result }) => result.type));
  expect([...inSync].sort()).toEqual(KINDS.flatMap((kind) => (kind.cloud === "aws" ? [kind.type] : [])).sort());
  expect(inSync.size).toBe(51);
  expect(proxy.calls.filter(isWrite)).toEqual([]);
});

test("it scans clean at full depth too, with every declared argument compared", async () => {
  const full = await fullScan();
  expect(full.findings).toEqual({});
  expect(full.writes).toEqual([]);
  const results = full.resources.map(({ result }) => result);
  expect(results.filter(({ status, notCompared }) => status === "unchecked" || notCompared)).toEqual([]);
});

test("listing gives what reading by id gives", () => {
  const comparable = ({ profile_association, region, version_to_drop, ...live }) => live;
  for (const { byId, byListing } of listed) expect.soft(comparable(byListing)).toEqual(comparable(byId));
});

test.runIf(IS_THOROUGH)("Terraform plans an import and no change for what Adopt writes with no provider", async () => {
  // moto leaves out a NAT gateway's availability mode, without which the provider cannot import it.
  const code = adoptionCode(clean.filter(({ result }) => result.type !== "aws_nat_gateway"));
  expect(code).not.toContain("planted");
  const adopting = terraformIn(await tempFolder({ "main.tf": code }), { env: { ...moto.env, ...bridge.env } });
  await adopting.init();
  const plan = await adopting.plan("-parallelism=30");
  expect(planned(plan)).toEqual({});
  expect(plan.resource_changes.filter(({ change }) => change.importing).length).toBe(code.match(/^import/gm).length);
});

describe("with every compared field changed through the API", () => {
  let drifted;

  beforeAll(async () => {
    const other = (address) => clean.find(({ result }) => result.address === address).instance.attributes;
    const aws = sdkCaller(moto.config());
    for (const [address, changes] of Object.entries(CHANGES))
      for (const change of changes) await change(other(address), aws, other);
    drifted = await compare(dir, account);
  });

  test("the scan agrees with Terraform", async () => {
    const plan = await terraform.plan("-parallelism=30");
    const [toChange, moved] = [planned(plan), changedAttributes(plan.resource_drift)];
    expect(Object.keys(findings(drifted)).sort()).toEqual(Object.keys(CHANGES).sort());
    expect(Object.keys(toChange).sort()).toEqual(Object.keys(CHANGES).sort());

    const swept = findings(drifted);
    const plus = (address, ...fields) => ({ [address]: [...swept[address], ...fields].sort() });
    expect.soft((await fullScan()).findings).toEqual({
      ...swept,
      // The provider lets storage grow while the cloud has a limit for its autoscaling.
      "aws_db_instance.it": swept["aws_db_instance.it"].filter((field) => field !== "allocated_storage"),
      // moto blanks these, and the sweep does not read them.
      ...plus("aws_dynamodb_table.it", "ttl.attribute_name"),
      ...plus("aws_instance.it", "metadata_options.http_endpoint", "metadata_options.http_protocol_ipv6"),
    });

    const exercised = new Set<string>();
    for (const { result, differences, read } of drifted.filter(({ result }) => result.address in CHANGES)) {
      const fields = differences.map((difference) => findField(read.kind, difference.field).field.name);
      for (const field of fields) exercised.add(`${result.type} ${field}`);
      // To Terraform, a rule that lost one of its ranges is gone.
      if (result.type === "aws_security_group_rule") continue;
      const ours = result.status === "missing" ? ["missing"] : fields.map((field) => field.split(".")[0]);
      const theirs = [
        ...toChange[result.address],
        ...(moved[result.address] ?? []).filter((name) => ONLY_AS_DRIFT.includes(name) && ours.includes(name)),
      ];
      expect.soft(new Set(ours), result.address).toEqual(new Set(theirs));
    }
    const untested = KINDS.filter((kind) => kind.cloud === "aws").map((kind) => [
      kind.type,
      kind.fields
        .filter((field) => !field.fixed && !exercised.has(`${kind.type} ${field.name}`))
        .map((field) => field.name),
    ]);
    expect(Object.fromEntries(untested.filter(([, fields]) => fields.length > 0))).toEqual(BEYOND_MOTO);
  });

  describe("and reverted", () => {
    let plans, refused, failed;

    beforeAll(async () => {
      ({ plans, refused, failed } = await revertAll(drifted, account));
      // moto adds a second metric filter where AWS replaces the first; this takes the first away.
      await sdkCaller(moto.config())("logs", "DeleteMetricFilter", { logGroupName: "/shop/web", filterName: "errors" });
    });

    test("only what cannot be undone is left, and Terraform agrees", async () => {
      expect(failed).toEqual({});
      expect(JSON.stringify(plans)).not.toContain("planted");
      expect(plans["aws_instance.it"].always.map((call) => call.action)).toContain("StartInstances");
      expect(refused["aws_db_instance.it engine_version"]).toMatch(/cannot be downgraded/);

      const left = findings(await compare(dir, account));
      expect(left).toEqual({
        "aws_db_instance.it": ["allocated_storage", "engine_version"],
        "aws_rds_cluster.it": ["engine_version"],
        "aws_ebs_volume.it": ["size"],
        "aws_dynamodb_table.it": ["stream_enabled", "ttl.enabled"],
        "aws_cloudfront_distribution.it": ["origin"],
        "aws_iam_role.it": ["inline_policy"],
        "aws_iam_role_policy_attachment.it": ["missing"],
        "aws_iam_user_policy_attachment.it": ["missing"],
        "aws_route_table_association.it": ["missing"],
      });
      const { "aws_iam_role.it": _, ...inPlan } = left;
      // moto blanks the metadata options that a call leaves out.
      const { "aws_instance.it": instance = [], ...toChange } = planned(await terraform.plan("-parallelism=30"));
      expect.soft(instance.filter((name) => name !== "metadata_options")).toEqual([]);
      expect.soft(Object.keys(toChange).sort()).toEqual(Object.keys(inPlan).sort());

      const allowed = ["read", "write"].flatMap((access) =>
        awsPolicy(access).Statement.flatMap((statement) => statement.Action),
      );
      const renamed = { monitoring: "cloudwatch", tagging: "tag" };
      const made = [...proxy.calls, ...Object.values(plans).flatMap((plan) => [...plan.steps, ...plan.always])]
        .filter(({ service, action }) => action && service !== "sts")
        .map(({ service, action }) => permissionFor(renamed[service] ?? service, action));
      expect([...new Set(made)].filter((permission) => !allowed.includes(permission))).toEqual([]);
    });
  });
});

describe("once the account is emptied", () => {
  beforeAll(() => moto.reset());

  test("every kind is missing", async () => {
    const readable = clean.filter(({ read }) => read).map(({ result }) => [result.address, ["missing"]]);
    expect(findings(await compare(dir, account))).toEqual(Object.fromEntries(readable));
  });
});
