/** An estate lives through console changes, a refresh and a real apply. The tests look at what each scan said. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parentOfType, PARENTS } from "../../../lib/clouds";
import { awsPolicy } from "../../../lib/clouds/aws/policies";
import { severityOf } from "../../../lib/report/severity";
import type { Report } from "../../../lib/report/types";
import { SYSTEM } from "../../../lib/server/access/roles";
import * as use from "../../../lib/server/registry";
import { closeRuntime } from "../../../lib/server/runtime";
import type { CodeOperation } from "../../../lib/surgery/plan/schema";
import {
  awsError,
  isWrite,
  type Moto,
  scanJson,
  startMoto,
  startProxy,
  suture,
  tempFolder,
  terraformIn,
} from "../../support";
import { repairInProcess } from "../providers/revert";
import { accountAt, bucketAt } from "../server/accounts";
import { addUser, jobNamed, openInstallation, runDue } from "../server/installation";
import { SCAN_JOB } from "../../../lib/server/scans/enqueue";
import { PLANNING_JOB } from "../../../lib/server/surgeries/record";
import { applyEstate, compactRedrivePolicy, type Estate, STATES } from "./estate";
import { addStrays, changeTheRest, pointAlias, STRAYS } from "./strays";

type Scan = Report & { code: number };

const TWICE = "aws_cloudwatch_log_group.twice";
const OWNED_BUCKET = 'aws_s3_bucket.it["owned"]';
const EXCLUSIVE = "aws_iam_role.exclusive";
const UNDONE_BY_APPLY = {
  [EXCLUSIVE]: ["managed_policy_arns"],
  [TWICE]: ["retention_in_days"],
  "aws_route53_record.alias": ["alias.name"],
};
const EXCLUSIVE_OWNER = { "aws_iam_role_policy_attachments_exclusive.it": ["policy_arns"] };

let moto: Moto, estate: Estate, terraform: Estate["app"];
let proxy: Awaited<ReturnType<typeof startProxy>>, likeAws: typeof proxy;
let clean: Scan[], denied: Scan, before: Scan[], refreshed: Scan, after: Scan[];
let stacks: string[], opened: any[], stillOpen: any[], twice: any[], repairs: any[], requests: any[];
let accepted: Awaited<ReturnType<typeof acceptStrays>>;

async function scan(...flags: string[]): Promise<Scan> {
  const { report, code } = await scanJson(estate.folder("app"), { ...moto.env, ...proxy.env }, ...flags);
  return { ...report, code };
}

const drift = ({ resources }: Report) =>
  Object.fromEntries(
    resources
      .filter(
        ({ address, changes, status, failed }) => address && (changes.length > 0 || status === "missing" || failed),
      )
      .map(({ address, changes, reason }) => [address, reason ?? changes.map(({ field }) => field).sort()]),
  );
const resource = ({ resources }: Report, address: string) => resources.find((one) => one.address === address)!;

async function register() {
  await openInstallation();
  await use.saveAccount(SYSTEM, accountAt(moto.url));
  const { id: backendId } = await use.saveBackend(SYSTEM, bucketAt(moto.url, STATES));
  const config = { remote: { kind: "local" as const, path: estate.repository.path }, branch: "main" };
  const { id: repositoryId } = await use.saveRepository(SYSTEM, { name: "code", config });
  const each = ["app", "extras"].map((name) => ({
    ...{ name, root: name, backendId, repositoryId, labels: [`team=${name}`] },
    location: { type: "s3", bucket: STATES, key: `${name}.tfstate`, workspace: "default" },
  }));
  stacks = (await use.registerStacks(SYSTEM, { stacks: each, scan: false })).ids;
  for (const id of stacks) await use.updateStack(SYSTEM, { id, settings: { depth: "quick" } });
}

async function scanOnServer(stackId: string) {
  await use.queueScan(SYSTEM, { stackId });
  await jobNamed(SCAN_JOB).run(stackId, new AbortController().signal);
  return (await use.findings(SYSTEM, { stack: stackId, limit: 100 })).items;
}

async function tryRepairs() {
  const out = join(await tempFolder(), "fix.plan");
  const plan = (...flags: string[]) =>
    suture(["surgery", "plan", estate.folder("app"), "revert", TWICE, "--quick", "--out", out, ...flags], {
      env: moto.env,
    });
  repairs = [await plan(), await plan("--allow-shared")];

  const admin = await addUser("admin");
  const { id } = await use.planSurgery(admin, { stackId: stacks[0], kind: "revert", targets: [{ target: TWICE }] });
  await runDue(jobNamed(PLANNING_JOB));
  const { hash } = await use.surgery(admin, { id });
  const request = (allowShared: boolean) => use.requestSurgery(admin, { id, hash, allowShared }).catch(String);
  requests = [await request(false), await request(true)];
}

/** Accepts every stray in one branch, and follows its findings through the merge and the apply. */
async function acceptStrays() {
  const targets = Object.keys(STRAYS).filter((address) => address !== OWNED_BUCKET);
  const { plan } = await repairInProcess("accept", estate.folder("app"), moto.env, targets);
  await estate.repository.git("merge", (plan.operation as CodeOperation).branch);
  const saved = join(await tempFolder(), "merged.tfplan");
  await terraform.exec("plan", "-parallelism=30", `-out=${saved}`);
  const planned: any[] = JSON.parse(await terraform.exec("show", "-json", saved)).resource_changes;
  const follow = async (): Promise<any[]> => {
    await scanOnServer(stacks[0]);
    return Promise.all(stillOpen.map(({ id }) => use.finding(SYSTEM, { id })));
  };
  const merged = await follow();
  await terraform.apply(saved);
  const applied = await follow();
  return { plan, planned, merged, applied, left: (await use.findings(SYSTEM, { stack: stacks[0] })).items };
}

beforeAll(async () => {
  moto = await startMoto();
  [proxy, likeAws, estate] = await Promise.all([startProxy(moto.url), startProxy(moto.url), applyEstate(moto)]);
  likeAws.intercept = compactRedrivePolicy;
  terraform = terraformIn(estate.folder("app"), { env: { ...moto.env, ...likeAws.env } });
  await register();
  clean = [await scan("--quick"), await scan()];
  proxy.intercept = (call) => (call.action === "ListAccessKeys" ? awsError(call, "AccessDenied") : undefined);
  denied = await scan("--quick");
  proxy.intercept = undefined;

  await addStrays(estate);
  await changeTheRest(estate);
  before = [await scan("--quick", "--unmanaged"), await scan()];
  opened = await scanOnServer(stacks[0]);
  const both = [...opened, ...(await scanOnServer(stacks[1]))].filter(({ address }) => address === TWICE);
  const narrow = await addUser([{ role: "viewer", accounts: [], labels: ["team=app"] }]);
  twice = await Promise.all([...both.map(({ id }) => use.finding(SYSTEM, { id })), use.finding(narrow, both[0])]);
  await tryRepairs();

  await pointAlias(estate, "dualstack.");
  await terraform.apply("-refresh-only");
  refreshed = await scan();
  const lookalikes = readFileSync(join(estate.folder("app"), "lookalikes.tf"), "utf8");
  await estate.repository.commit("Turn blue", { "app/lookalikes.tf": lookalikes.replace("green", "blue") });
  await terraform.apply();
  after = [await scan("--quick"), await scan(), await scan("--deep")];
  stillOpen = await scanOnServer(stacks[0]);
  accepted = await acceptStrays();
}, 1_200_000);

afterAll(() => Promise.all([closeRuntime(), proxy?.stop(), likeAws?.stop(), moto?.stop()]));

test("parts that are resources of their own, here or in another stack, scan clean after the first apply", () => {
  for (const report of clean) expect([drift(report), report.diagnostics, report.code]).toEqual([{}, [], 0]);
  expect(resource(clean[0], "aws_iam_user.it").compared).toEqual(expect.arrayContaining(STRAYS["aws_iam_user.it"]));
  expect(resource(clean[0], 'aws_s3_bucket.it["owned"]').compared).not.toContain("cors_rule");
});

test("every part in the table has a stray here, or else in the unit tests", () => {
  const made = Object.entries(STRAYS).flatMap(([address, fields]) =>
    fields.map((it) => `${address.split(".")[0]} ${it}`),
  );
  const all = PARENTS.filter(({ cloud }) => cloud === "aws").flatMap(({ type, parts }) =>
    parts.map(({ name }) => `${type} ${name}`),
  );
  expect(all.filter((part) => !made.includes(part))).toEqual([
    "aws_vpc_endpoint subnet_ids",
    "aws_autoscaling_group target_group_arns",
    "aws_dynamodb_table global_secondary_index",
  ]);
});

test("each stray is found on its parent, and nothing that a controller or another resource made", () => {
  expect(drift(before[0])).toEqual({ ...STRAYS, ...UNDONE_BY_APPLY });
  expect(drift(before[1])).toEqual({ ...STRAYS, ...UNDONE_BY_APPLY, ...EXCLUSIVE_OWNER });
  expect(resource(before[0], "aws_security_group.it").changes).toMatchObject([
    { field: "ingress", cause: "cloud", stray: true, added: [{ from_port: 22 }], source: { file: "app/parents.tf" } },
    { field: "egress", added: [{ from_port: 25 }] },
  ]);
});

test("a refresh does not let an exclusive resource own what it absorbed", () => {
  expect(resource(refreshed, EXCLUSIVE).changes).toMatchObject([
    { field: "managed_policy_arns", cause: "masked", stray: true, added: [expect.stringMatching(/stray$/)] },
  ]);
});

test("after an apply each is still drift, with the same items and a true cause at every depth", () => {
  const added = (report: Report) =>
    Object.keys(STRAYS).flatMap((address) => resource(report, address).changes.map((it) => [it.field, it.added]));
  for (const report of after) {
    expect.soft(drift(report), report.mode).toEqual(STRAYS);
    expect.soft(added(report), report.mode).toEqual(added(before[0]));
    const changes = report.resources.flatMap((one) => one.changes);
    expect.soft(new Set(changes.map(({ cause }) => cause)), report.mode).toEqual(new Set(["cloud", "masked"]));
    expect(changes.filter(({ stray }) => !stray).map(({ field }) => field)).toEqual(["code_sha256", "code_sha256"]);
    expect(resource(report, "aws_security_group.it").changes[0].cause).toBe("masked");
  }
});

test("on the server each finding stays open through the apply, and those that it fixed resolve", () => {
  const ids = (findings: any[]) => findings.map(({ id }) => id).sort();
  expect(stillOpen).toHaveLength(Object.values(STRAYS).flat().length);
  expect(ids(stillOpen)).toEqual(ids(opened.filter(({ address }) => address in STRAYS)));
});

test("what opens a resource to everyone is critical, and what widens access is high", () => {
  const rated = after[0].resources.flatMap((one) =>
    one.changes.map((change) => [`${one.type} ${change.field}`, severityOf(one, change).severity]),
  );
  expect(Object.fromEntries(rated)).toMatchObject({
    "aws_security_group ingress": "critical",
    "aws_network_acl ingress": "critical",
    "aws_route_table route": "critical",
    "aws_s3_bucket grant": "critical",
    "aws_ecr_repository policy": "critical",
    "aws_lambda_function function_url": "critical",
    "aws_lambda_function permissions": "critical",
    "aws_lambda_function code_sha256": "high",
    "aws_s3_bucket replication_configuration": "high",
    "aws_s3_bucket lifecycle_rule": "high",
    "aws_iam_user access_keys": "high",
    "aws_iam_group users": "high",
  });
});

test("a part that may not be read fails nothing, is not called compared, and names its permission", () => {
  const user = resource(denied, "aws_iam_user.it");
  expect([denied.code, user.status, user.compared.includes("access_keys")]).toEqual([0, "in-sync", false]);
  expect(user.notChecked).toEqual({ access_keys: expect.stringContaining("iam:ListAccessKeys") });
  expect(denied.diagnostics).toEqual([{ severity: "warning", message: expect.stringContaining("iam:ListAccessKeys") }]);
  expect(awsPolicy("read").Statement[0].Action).toContain("iam:ListAccessKeys");
  expect(proxy.calls.filter(isWrite)).toEqual([]);
});

test("a record that nobody declares is unmanaged, unlike the zone's own, external-dns's and ACM's", () => {
  const records = before[0].resources.filter(({ type, address }) => type === "aws_route53_record" && !address);
  expect(records).toMatchObject([{ status: "unmanaged", name: "forgotten.orchard.test CNAME" }]);
});

test("a resource in two states says so in both, naming only what the viewer may see", () => {
  expect(resource(before[0], TWICE).alsoManagedBy).toEqual([expect.stringContaining("extras.tfstate")]);
  const named = twice.map(({ inspection }) => inspection.resource.alsoManagedBy);
  expect(named).toEqual([["extras"], ["app"], ["another stack"]]);
});

test("repairing a resource that is in two states takes an explicit choice", () => {
  expect(repairs).toMatchObject([
    { code: 1, stderr: expect.stringMatching(/also managed by .*extras\.tfstate.*--allow-shared/) },
    { code: 0 },
  ]);
  expect(requests).toMatchObject([expect.stringContaining("also managed by another stack"), { status: "requested" }]);
});

test("after Accept is merged, Terraform plans an import for each stray and nothing else", () => {
  const { plan, planned } = accepted;
  expect(planned.filter(({ change }) => change.actions.join() !== "no-op").map(({ address }) => address)).toEqual([]);
  const imported = new Set(planned.filter(({ change }) => change.importing).map(({ type }) => type));
  const owners = Object.entries(STRAYS).flatMap(([address, fields]) =>
    parentOfType(address.split(".")[0])!.parts.flatMap(({ name, owner }) => (fields.includes(name) ? owner : [])),
  );
  // The group's other ingress rule is of the older type.
  expect(owners.filter((type) => !imported.has(type))).toEqual([
    "aws_vpc_security_group_ingress_rule",
    "aws_iam_access_key",
  ]);
  expect(imported).toContain("aws_security_group_rule");
  expect(plan.shared).toEqual([]);
});

test("a policy that was attached by hand becomes an attachment, and never the role's whole list", () => {
  const added = accepted.plan.patch!.replace(/^\+/gm, "");
  expect(added).toContain(`resource "aws_iam_role_policy_attachment" "it_stray" {
  role       = aws_iam_role.it.name
  policy_arn = aws_iam_policy.it["stray"].arn
}`);
  expect(added).not.toContain("managed_policy_arns");
});

test("an access key and a function's code are refused, each with a way on", () => {
  expect(accepted.plan.warnings).toEqual([
    expect.stringMatching(/^access_keys .* Declare a new aws_iam_access_key/),
    // A queue's URL names moto, and the provider imports only by AWS's.
    expect.stringMatching(/^An import spells the id of aws_sqs_queue/),
    expect.stringMatching(/^code_sha256 .* commit its source and apply/),
  ]);
});

test("an accepted stray's finding waits for the apply, and then resolves", () => {
  const { merged, applied, left } = accepted;
  expect(left.map(({ field }) => field).sort()).toEqual(["access_keys", "code_sha256", "code_sha256", "grant"]);
  const told = (findings: any[]) =>
    findings
      .filter(({ id }) => !left.some((one) => one.id === id))
      .map(({ state, events }) => `${state}: ${events.at(-1).text}`);
  const each = (pattern: RegExp) => Array(stillOpen.length - left.length).fill(expect.stringMatching(pattern));
  expect(told(merged)).toContain("open: The code declares it as aws_route.it_default, waiting for an apply.");
  expect(told(merged)).toEqual(each(/^open: The code declares it as aws_\S+, waiting for an apply\.$/));
  expect(told(applied)).toEqual(each(/^resolved: A resource of its own declares it\./));
});
