import { hash } from "node:crypto";
import { afterAll, describe, expect, test } from "vitest";
import { ACCOUNT, fakeSession, scanFake } from "../../e2e/integration/scan/fake-stack";
import { removeTempFolders, tempFolder, tempRepository } from "../../e2e/support/folders";
import { exitCodeOf } from "../report/summary";
import { verdictOn } from "../server/findings/resolution";

afterAll(removeTempFolders);

const block = (address: string, body = "") => `resource "${address.replace(".", '" "')}" {\n${body}\n}\n`;
const code = (...blocks: string[]) => ({ "main.tf": blocks.join("") });
const folder = (...blocks: string[]) => tempFolder(code(...blocks));

describe("a security group's rule", () => {
  const GROUP = "aws_security_group.web";
  const rule = (port: number) => ({ protocol: "tcp", from_port: port, to_port: port, cidr_blocks: ["0.0.0.0/0"] });
  const written = (port: number | string) =>
    `protocol = "tcp"\nfrom_port = ${port}\nto_port = ${port}\ncidr_blocks = ["0.0.0.0/0"]`;
  const owner = (port: number | string) =>
    block("aws_security_group_rule.own", `type = "ingress"\nsecurity_group_id = ${GROUP}.id\n${written(port)}`);
  const applied = { "aws_security_group_rule.own": { ...rule(22), type: "ingress", security_group_id: "web" } };
  const scan = async (path: string | undefined, state: object[], live: object[], more = {}, extra = {}) =>
    scanFake(path, { [GROUP]: { ingress: state }, ...more }, { web: { ingress: live } }, extra);

  test("that no code declares is a stray before and after a refresh, and only it", async () => {
    const { path } = await tempRepository(code(block(GROUP)));
    const stray = { field: "ingress", stray: true, declared: [], added: [rule(22)] };
    expect((await scan(path, [], [rule(22)])).changes).toMatchObject([{ ...stray, cause: "cloud" }]);
    expect((await scan(path, [rule(22)], [rule(22)])).changes).toMatchObject([{ ...stray, cause: "masked" }]);
    expect((await scan(path, [rule(22)], [])).first).toMatchObject({ status: "in-sync", compared: ["ingress"] });
  });

  test("whose block a commit removed is unapplied and no stray, until a real one joins it", async () => {
    const repository = await tempRepository(code(block(GROUP, `ingress {\n${written(22)}\n}`)));
    await repository.commit("Close SSH", code(block(GROUP)));
    const [change] = (await scan(repository.path, [rule(22)], [rule(22)])).changes;
    expect([change.cause, change.stray]).toEqual(["unapplied", undefined]);
    const both = [rule(22), rule(23)];
    expect((await scan(repository.path, both, both)).changes).toMatchObject([{ cause: "masked", stray: true }]);
  });

  test.each([
    ["is not applied yet", [owner(22)], {}],
    ["has an unknown port", ['variable "port" {}\n', owner("var.port")], applied],
    ["was edited, and not applied", [owner(2222)], applied],
    ["was removed from the code, and not destroyed yet", [], applied],
  ])("is no stray when its resource %s", async (_, blocks, state) => {
    const { resources } = await scan(await folder(block(GROUP), ...blocks), [], [rule(22)], state);
    expect(resources[0]).toMatchObject({ address: GROUP, status: "in-sync" });
  });

  test("of the load balancer controller is drift only beside inline rules, which Terraform enforces", async () => {
    const live = [rule(443), { ...rule(8080), description: "elbv2.k8s.aws/targetGroupBinding=shared" }];
    expect((await scan(await folder(block(GROUP)), [], live.slice(1))).changes).toEqual([]);
    const inline = await folder(block(GROUP, `ingress {\n${written(443)}\n}`));
    expect((await scan(inline, [rule(443)], live)).changes).toMatchObject([{ added: [{ from_port: 8080 }] }]);
  });

  test("is ignored where the code ignores the field", async () => {
    const path = await folder(block(GROUP, "lifecycle { ignore_changes = [ingress] }"));
    expect((await scan(path, [], [rule(22)])).first).toMatchObject({ changes: [], ignored: [{ field: "ingress" }] });
  });

  test("is held to the state when there is no code, and the result says so", async () => {
    const { first } = await scan(undefined, [rule(443), rule(80)], [rule(443), rule(22)]);
    expect(first).toMatchObject({ assumed: ["ingress"], changes: [{ added: [rule(22)], removed: [rule(80)] }] });
    expect(first.notes).toEqual([expect.stringContaining("Without the code")]);
  });
});

test("a policy that a commit took off an exclusive list is unapplied, even when a scan saw the old list", async () => {
  const [ROLE, LIST] = ["aws_iam_role.node", "aws_iam_role_policy_attachments_exclusive.node"];
  const listing = (...arns: string[]) =>
    code(block(ROLE), block(LIST, `role_name = "node"\npolicy_arns = ${JSON.stringify(arns)}`));
  const repository = await tempRepository(listing("read", "write"));
  const scan = (policy_arns: string[], memory?: string) =>
    scanFake(
      repository.path,
      { [ROLE]: { managed_policy_arns: [] }, [LIST]: { role_name: "node", policy_arns } },
      { node: { managed_policy_arns: policy_arns } },
      { memory },
    );
  const clean = await scan(["read", "write"]);
  expect(clean.changes).toEqual([]);
  expect((await scan(["read", "write", "admin"])).changes).toMatchObject([{ cause: "masked", added: ["admin"] }]);
  await repository.commit("Read only", listing("read"));
  for (const memory of [undefined, clean.memory()])
    expect((await scan(["read", "write"], memory)).changes).toMatchObject([{ cause: "unapplied", added: ["write"] }]);
});

const statement = (Sid: string, Principal: object, rest = {}) => ({ Sid, Effect: "Allow", Principal, ...rest });
const policy = (...Statement: object[]) => ({ policy: JSON.stringify({ Version: "2012-10-17", Statement }) });
const everything = { protocol: "-1", from_port: 0, to_port: 0 };
const topicDefault = (account: string) =>
  statement(
    "__default_statement_ID",
    { AWS: "*" },
    {
      Action: ["SNS:Publish", "SNS:Receive"],
      Resource: `arn:aws:x:eu-west-1:${ACCOUNT}:it`,
      Condition: { StringEquals: { "AWS:SourceOwner": account } },
    },
  );
const entry = (rule_no: number) => ({ ...everything, rule_no, action: "allow", cidr_block: "0.0.0.0/0" });
const grant = (id: string) => ({ id, permissions: ["FULL_CONTROL"] });
const route = [{ cidr_block: "192.0.2.0/24", network_interface_id: "eni-1" }];

test.each([
  ["aws_route_table", { route, advertised_routes: ["192.0.2.0/24"] }, { route }],
  [
    "aws_default_security_group",
    { name: "default", ingress: [{ ...everything, self: true }] },
    { name: "default", ingress: [{ ...everything, cidr_blocks: ["0.0.0.0/0"] }] },
  ],
  ["aws_default_network_acl", { is_default: true, ingress: [entry(100)] }, { is_default: true, ingress: [entry(90)] }],
  ["aws_network_acl", { ingress: [] }, { is_default: false, ingress: [entry(100)] }],
  ["aws_s3_bucket", { acl_owner: "me", grant: [grant("me")] }, { acl_owner: "me", grant: [grant("other")] }],
  ["aws_sns_topic", policy(topicDefault(ACCOUNT)), policy(topicDefault("999999999999"))],
  [
    "aws_s3_bucket",
    policy(statement("AWSLogDeliveryWrite", { Service: "delivery.logs.amazonaws.com" })),
    policy(statement("AWSLogDeliveryWrite", { AWS: "*" })),
  ],
  [
    "aws_ecr_repository",
    policy(statement("LambdaECRImageRetrievalPolicy", { Service: "lambda.amazonaws.com" })),
    policy(statement("LambdaECRImageRetrievalPolicy", { Service: "lambda.amazonaws.com", AWS: "*" })),
  ],
  [
    "aws_s3_bucket",
    { versioning: [{ enabled: true }], object_lock_enabled: true },
    { versioning: [{ enabled: true }] },
  ],
  ["aws_autoscaling_group", { target_group_arns: [] }, { target_group_arns: ["blue"] }],
  ["aws_vpc_endpoint", { subnet_ids: [] }, { subnet_ids: ["subnet-1"] }],
  ["aws_dynamodb_table", { global_secondary_index: [] }, { global_secondary_index: [{ name: "by-date" }] }],
])("what the cloud puts on an %s is no stray, and what only resembles it is", async (type, builtIn, stray) => {
  const path = await folder(block(`${type}.it`));
  const scan = async (it: object) => (await scanFake(path, { [`${type}.it`]: {} }, { it })).changes;
  expect(await scan(builtIn)).toEqual([]);
  expect(await scan(stray)).toMatchObject([{ stray: true, cause: "cloud" }]);
});

describe("a part's own read", () => {
  const SECRET = "aws_secretsmanager_secret.it";
  async function scan(failure: string, ...blocks: string[]) {
    const session = fakeSession({ it: {} });
    const read = (kind, targets) =>
      kind.type === "aws_secretsmanager_secret.policy"
        ? [{ status: "failed", failure, reason: "No." }]
        : session.read(kind, targets);
    const connect = async () => ({ session: { ...session, read }, region: "eu-west-1" });
    const { first, report } = await scanFake(await folder(...blocks), { [SECRET]: {} }, {}, { connect });
    return { ...first, code: exitCodeOf(report) };
  }

  test("fails the scan unless it was denied, and is not made where the code holds the field", async () => {
    const unchecked = { policy: expect.stringContaining("secretsmanager:GetResourcePolicy") };
    expect(await scan("denied", block(SECRET))).toMatchObject({ code: 0, compared: [], notChecked: unchecked });
    expect(await scan("throttled", block(SECRET))).toMatchObject({ code: 1, status: "unchecked" });
    expect(await scan("throttled", block(SECRET, 'policy = "{}"'))).toMatchObject({ code: 0, notCompared: ["policy"] });
  });

  test("is made once, before the reader has answered, and counts for nothing if the resource is gone", async () => {
    const session = fakeSession({});
    const answered: string[] = [];
    const read = async (kind, targets) => {
      const isPart = kind.type.endsWith(".policy");
      if (!isPart) await new Promise(setImmediate);
      answered.push(isPart ? "part" : "resource");
      return isPart ? [{ status: "failed", failure: "error", reason: "No." }] : session.read(kind, targets);
    };
    const connect = async () => ({ session: { ...session, read }, region: "eu-west-1" });
    const { first } = await scanFake(await folder(block(SECRET)), { [SECRET]: {} }, {}, { connect });
    expect([first.status, first.unread]).toEqual(["missing", undefined]);
    Object.assign(session, fakeSession({ it: {} }));
    await scanFake(await folder(block(SECRET)), { [SECRET]: {} }, {}, { connect });
    expect(answered).toEqual(["part", "resource", "part", "resource"]);
  });
});

test("a stray policy is resolved once a resource of its own declares it and is applied", async () => {
  const [QUEUE, live] = ["aws_sqs_queue.it", { it: policy(statement("Open", { AWS: "*" })) }];
  const { changes } = await scanFake(await folder(block(QUEUE)), { [QUEUE]: { policy: "" } }, live);
  const owned = await folder(block(QUEUE), block("aws_sqs_queue_policy.it", 'queue_url = "https://sqs/1/it"'));
  const verdictWith = async (state: object) => {
    const { first, report, recheck } = await scanFake(owned, { [QUEUE]: { policy: "" }, ...state }, live);
    const circumstances = { resource: first, report, recheck: recheck.change(QUEUE, changes[0]) };
    return verdictOn({ resource: first, change: changes[0] }, circumstances);
  };
  expect(await verdictWith({})).toEqual({
    outcome: "waiting",
    text: "The code declares it as aws_sqs_queue_policy.it, waiting for an apply.",
  });
  expect((await verdictWith({ "aws_sqs_queue_policy.it": {} }))?.outcome).toBe("declared");
});

test("an earlier finding on a field that is left to the cloud ends only when the cloud is back", async () => {
  const VOLUME = "aws_ebs_volume.it";
  const path = await folder(block(VOLUME));
  const change = { field: "iops", declared: 100, state: 100, live: 3000, cause: "cloud" as const, unset: true };
  async function outcome(iops: number) {
    const { first, report, recheck } = await scanFake(path, { [VOLUME]: { iops: 3000 } }, { it: { iops } });
    const circumstances = { resource: first, report, recheck: recheck.change(VOLUME, change) };
    return verdictOn({ resource: first, change }, circumstances)?.outcome;
  }
  expect([await outcome(3000), await outcome(100)]).toEqual(["unproven", "reverted"]);
});

describe("a function's code", () => {
  const FUNCTION = "aws_lambda_function.it";
  const [ZIP, NEWER] = ["PK first", "PK second"];
  const [first, second, foreign] = [ZIP, NEWER, "PK by hand"].map((bytes) => hash("sha256", bytes, "base64"));
  async function scan(path: string | undefined, state: object, live: string, memory?: string) {
    const result = await scanFake(path, { [FUNCTION]: state }, { it: { code_sha256: live } }, { memory });
    const isCompared = result.first.compared.includes("code_sha256");
    return { ...result, verdict: result.changes[0]?.cause ?? (isCompared ? "in-sync" : "not compared") };
  }

  test("is held to the declared hash through a refresh, unless that is ignored or is not the package's", async () => {
    const hashed = (value: string, more = "") => block(FUNCTION, `source_code_hash = "${value}"\n${more}`);
    const absorbed = { source_code_hash: first, code_sha256: foreign };
    const path = await folder(hashed(first));
    expect((await scan(path, { ...absorbed, code_sha256: first }, first)).verdict).toBe("in-sync");
    expect((await scan(path, absorbed, foreign)).changes).toMatchObject([{ declared: first, cause: "masked" }]);
    const ignoring = await folder(hashed(first, "lifecycle { ignore_changes = [source_code_hash] }"));
    expect((await scan(ignoring, absorbed, foreign)).first).toMatchObject({ changes: [], ignored: [{}] });
    const trigger = await tempFolder({ ...code(hashed(second, 'filename = "f.zip"')), "f.zip": ZIP });
    expect((await scan(trigger, { source_code_hash: second, code_sha256: first }, first)).verdict).toBe("in-sync");
  });

  test("is held to a committed file, but not when the file is what changed", async () => {
    const repository = await tempRepository({ ...code(block(FUNCTION, 'filename = "f.zip"')), "f.zip": ZIP });
    const verdict = async (live: string) => (await scan(repository.path, { code_sha256: live }, live)).verdict;
    expect([await verdict(first), await verdict(foreign)]).toEqual(["in-sync", "masked"]);
    await repository.commit("Build again", { "f.zip": NEWER });
    expect(await verdict(first)).toBe("not compared");
  });

  test("with no other evidence is remembered until Terraform deploys again, and else is not compared", async () => {
    const path = await folder('variable "key" {}\n', block(FUNCTION, "s3_key = var.key"));
    const state = (code_sha256: string, s3_key = "v1") => ({ code_sha256, s3_key });
    const replaced = await scan(path, state(first), foreign);
    expect(replaced.verdict).toBe("cloud");
    expect((await scan(path, state(foreign), foreign)).verdict).toBe("not compared");
    const absorbed = await scan(path, state(foreign), foreign, replaced.memory());
    expect(absorbed.verdict).toBe("masked");
    expect((await scan(path, state(foreign), foreign, absorbed.memory())).verdict).toBe("masked");
    const deployed = await scan(path, state(second, "v2"), second, absorbed.memory());
    expect(deployed.verdict).toBe("not compared");
    expect((await scan(path, state(second, "v2"), second, deployed.memory())).verdict).toBe("in-sync");
  });
});

describe("what only looks like drift", () => {
  const scan = async (address: string, body: string, state: object, live: object, before = "") =>
    (await scanFake(await folder(before, block(address, body)), { [address]: state }, { it: live })).first;

  test("a field that the code leaves to the cloud is not compared, and one with a default in its block is", async () => {
    const left = await scan("aws_ebs_volume.it", "size = 8", { size: 8, iops: 100 }, { size: 8, iops: 3000 });
    expect(left).toMatchObject({ status: "in-sync", compared: ["size"] });
    const [state, live] = [30, 5].map((interval) => ({ health_check: [{ interval }] }));
    expect((await scan("aws_lb_target_group.it", "", state, live)).changes).toEqual([]);
    const { changes } = await scan("aws_lb_target_group.it", "health_check {\nenabled = true\n}", state, live);
    expect(changes).toMatchObject([{ field: "health_check.interval", declared: 30 }]);
  });

  test("a storage limit that equals the size is none, but a disk that has grown to its limit keeps it", async () => {
    const sizes = (allocated_storage: number, max_allocated_storage: number) => ({
      ...{ identifier: "it", allocated_storage, max_allocated_storage },
    });
    const body = (size: number) => `allocated_storage = ${size}\nmax_allocated_storage = 100`;
    expect((await scan("aws_db_instance.it", body(100), sizes(100, 0), sizes(100, 0))).status).toBe("in-sync");
    expect((await scan("aws_db_instance.it", body(20), sizes(20, 100), sizes(100, 100))).status).toBe("in-sync");
  });

  test("a group that its own resource attached is not the instance's drift", async () => {
    const attachment = block(
      "aws_network_interface_sg_attachment.it",
      'network_interface_id = "eni-1"\nsecurity_group_id = "sg-2"',
    );
    const state = { primary_network_interface_id: "eni-1", vpc_security_group_ids: ["sg-1"] };
    const live = { vpc_security_group_ids: ["sg-1", "sg-2", "sg-3"] };
    const { changes } = await scan("aws_instance.it", 'vpc_security_group_ids = ["sg-1"]', state, live, attachment);
    expect(changes).toMatchObject([{ added: ["sg-3"] }]);
  });
});
