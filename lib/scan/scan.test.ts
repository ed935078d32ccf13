import { afterAll, describe, expect, test, vi } from "vitest";
import { scanFake, stateOf } from "../../e2e/integration/scan/fake-stack";
import { removeTempFolders, tempFolder, tempRepository } from "../../e2e/support/folders";
import { UserError } from "../base/user-error";
import { severityOf } from "../report/severity";
import { exitCodeOf } from "../report/summary";
import { openLocalCode } from "../stack/local/code";
import { ownershipOf } from "../stack/ownership";

afterAll(removeTempFolders);

const LOGS = "aws_cloudwatch_log_group.app";
const logs = (body: string, before = "") => ({
  "main.tf": `${before}resource "aws_cloudwatch_log_group" "app" {\n  name = "app"\n  ${body}\n}\n`,
});
const days = (count: number | string) => logs(`retention_in_days = ${count}`);
const scanDays = (folder: string | undefined, state: number, live: number, extra = {}) =>
  scanFake(folder, { [LOGS]: { retention_in_days: state } }, { app: { retention_in_days: live } }, extra);
const tagged = (tags: object, defaults = {}) => ({ [LOGS]: { tags, tags_all: { ...defaults, ...tags } } });

describe("when the state and the cloud agree against the code", () => {
  test("a value that the code never had is masked, and one that it had is unapplied", async () => {
    const repository = await tempRepository(days(7));
    await repository.commit("Break it", { "main.tf": "resource {" });
    await repository.commit("Raise it", days(30));
    expect((await scanDays(repository.path, 1, 1)).changes).toMatchObject([{ declared: 30, cause: "masked" }]);
    expect((await scanDays(repository.path, 7, 7)).changes).toMatchObject([{ cause: "unapplied" }]);
  });

  test("an uncommitted edit is unapplied", async () => {
    const repository = await tempRepository(days(7));
    await repository.write(days(30));
    const { changes } = await scanDays(repository.path, 7, 7);
    expect(changes).toMatchObject([{ cause: "unapplied", source: { commit: null, blame: "uncommitted" } }]);
  });

  test("a value that only a merged branch once had was never deployable", async () => {
    const repository = await tempRepository(days(30));
    await repository.git("switch", "-qc", "trial");
    await repository.commit("Try a week", days(7));
    await repository.commit("Settle on a quarter", days(90));
    await repository.git("switch", "-q", "main");
    await repository.git("merge", "--no-ff", "-qm", "Merge", "trial");
    expect((await scanDays(repository.path, 7, 7)).changes).toMatchObject([{ cause: "masked" }]);
  });

  test("with no history, or an earlier value that is unknown, it is undetermined", async () => {
    expect((await scanDays(await tempFolder(days(30)), 7, 7)).changes).toMatchObject([{ cause: "undetermined" }]);
    const repository = await tempRepository(logs("retention_in_days = var.days", 'variable "days" {}\n'));
    await repository.commit("Fix it", days(30));
    expect((await scanDays(repository.path, 7, 7)).changes).toMatchObject([{ cause: "undetermined" }]);
  });

  test("a data source that a refresh read again does not pass for a hidden change", async () => {
    const { path } = await tempRepository(
      logs("retention_in_days = data.external.limit.days", 'data "external" "limit" {}\n'),
    );
    const state = { [LOGS]: { retention_in_days: 7 }, "data.external.limit": { days: 30 } };
    const { changes } = await scanFake(path, state, { app: { retention_in_days: 7 } });
    expect(changes).toMatchObject([{ declared: 30, cause: "undetermined" }]);
  });

  test("a policy that no version of its document gave is masked, and one that an earlier version gave is unapplied", async () => {
    const policy = (Action: string) =>
      JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action }] });
    const code = (action: string) => ({
      "main.tf": `data "aws_iam_policy_document" "trust" {\n statement {\n actions = ["${action}"]\n }\n}
resource "aws_iam_role" "app" {\n  assume_role_policy = data.aws_iam_policy_document.trust.json\n}\n`,
    });
    const role = { assume_role_policy: policy("sts:*") };
    const repository = await tempRepository(code("sts:AssumeRole"));
    const scan = async (action: string) => {
      const state = { "aws_iam_role.app": role, "data.aws_iam_policy_document.trust": { json: policy(action) } };
      return (await scanFake(repository.path, state, { app: role })).changes;
    };
    await repository.commit("Add a note", { "notes.tf": "# Note\n" });
    expect(await scan("sts:AssumeRole")).toMatchObject([{ cause: "masked" }]);
    await repository.commit("Edit the policy", code("sts:TagSession"));
    expect(await scan("sts:TagSession")).toMatchObject([{ cause: "masked" }]);
    role.assume_role_policy = policy("sts:AssumeRole");
    expect(await scan("sts:AssumeRole")).toMatchObject([{ cause: "unapplied" }]);
  });

  test("a document with an unknown part vouches for nothing once a variable of its has changed, even through another", async () => {
    const policy = (Action: string) => JSON.stringify({ Statement: [{ Effect: "Allow", Action }] });
    const repository = await tempRepository({
      "terraform.tfvars": 'action = "old"',
      "main.tf": `variable "action" {}\nvariable "unknown" {}
data "aws_iam_policy_document" "part" {\n statement { actions = [var.action, var.unknown] }\n}
data "aws_iam_policy_document" "all" { source_policy_documents = [data.aws_iam_policy_document.part.json] }
resource "aws_iam_role" "app" { assume_role_policy = data.aws_iam_policy_document.all.json }\n`,
    });
    const scan = async (declared: string, applied: string) => {
      const [role, answer] = [{ assume_role_policy: policy(applied) }, { json: policy(declared) }];
      const state = {
        "aws_iam_role.app": role,
        "data.aws_iam_policy_document.all": answer,
        "data.aws_iam_policy_document.part": answer,
      };
      return (await scanFake(repository.path, state, { app: role })).changes;
    };
    expect(await scan("old", "stray")).toMatchObject([{ cause: "masked" }]);
    await repository.commit("Change the action", { "terraform.tfvars": 'action = "new"' });
    expect(await scan("new", "old")).toMatchObject([{ cause: "undetermined" }]);
  });

  test("a block that the code leaves out is held to the provider's default", async () => {
    const { path } = await tempRepository({ "main.tf": 'resource "aws_ecr_repository" "app" {}\n' });
    const scanning = { image_scanning_configuration: [{ scan_on_push: true }] };
    const { changes } = await scanFake(path, { "aws_ecr_repository.app": scanning }, { app: scanning });
    expect(changes).toMatchObject([{ declared: false, cause: "masked" }]);
  });

  test("a changed variable from outside the repository is unapplied once a scan has seen the old one", async () => {
    const { path } = await tempRepository(logs("retention_in_days = var.days", 'variable "days" {}\n'));
    const scan = async (value: number, memory?: string) =>
      scanDays(path, 7, 7, {
        memory,
        code: await openLocalCode(path, { variables: [{ assignment: `days=${value}` }] }),
      });
    const changed = await scan(30, (await scan(7)).memory());
    expect(changed.changes).toMatchObject([{ cause: "unapplied" }]);
    expect((await scan(30, changed.memory())).changes).toMatchObject([{ cause: "unapplied" }]);
  });

  test("a scan that saw the value applied outweighs older commits, but not newer ones", async () => {
    const repository = await tempRepository(days(7));
    await repository.commit("Raise it", days(30));
    const clean = await scanDays(repository.path, 30, 30);
    const hidden = await scanDays(repository.path, 7, 7, { memory: clean.memory() });
    expect(hidden.changes).toMatchObject([{ cause: "masked" }]);
    expect((await scanDays(repository.path, 7, 7, { memory: hidden.memory() })).changes).toMatchObject([
      { cause: "masked" },
    ]);
    expect((await scanDays(repository.path, 7, 7, { memory: "damaged" })).changes).toMatchObject([
      { cause: "unapplied" },
    ]);

    await repository.commit("Lower it", days(7));
    await repository.commit("Raise it again", days(30));
    expect((await scanDays(repository.path, 7, 7, { memory: clean.memory() })).changes).toMatchObject([
      { cause: "unapplied" },
    ]);
  });
});

describe("what the code does not tell", () => {
  test("with no repository, the state stands in and the change says so", async () => {
    expect((await scanDays(undefined, 7, 1)).changes).toEqual([
      {
        field: "retention_in_days",
        declared: 7,
        state: 7,
        live: 1,
        cause: "cloud",
        declaredUnknown: "The stack has no repository.",
      },
    ]);
  });

  test("an unknown tag spoils only itself", async () => {
    const repository = await tempRepository(
      logs('tags = { Build = var.build, Team = "core" }', 'variable "build" {}\n'),
    );
    const tags = { Build: "41", Team: "ops" };
    const { changes, first } = await scanFake(repository.path, tagged(tags), { app: { tags } });
    expect(changes).toMatchObject([{ field: "tags.Team", declared: "core", cause: "masked" }]);
    expect(first.notes).toEqual([expect.stringContaining("tags.Build")]);
  });

  test("default tags from a provider block that is not in the repository are no drift", async () => {
    const { path } = await tempRepository(logs(""));
    const { first } = await scanFake(path, tagged({}, { Owner: "ci" }), { app: { tags: { Owner: "ci" } } });
    expect(first.status).toBe("in-sync");
  });

  test("null tags equal empty ones, and the cloud's own tags do not count", async () => {
    const state = { [LOGS]: { tags: null, tags_all: null } };
    const { first } = await scanFake(await tempFolder(logs("")), state, { app: { tags: { "aws:created": "x" } } });
    expect(first).toMatchObject({ status: "in-sync", compared: ["tags"] });
  });

  test("one ignored tag leaves the others compared", async () => {
    const folder = await tempFolder(
      logs('tags = { A = "1", B = "1" }\n  lifecycle {\n ignore_changes = [tags["A"]]\n }'),
    );
    const { first } = await scanFake(folder, tagged({ A: "1", B: "1" }), { app: { tags: { A: "2", B: "2" } } });
    expect(first).toMatchObject({ changes: [{ field: "tags.B" }], ignored: [{ field: "tags.A" }] });
  });
});

describe("ignore_changes", () => {
  test("on a part of an action spares that part alone", async () => {
    const folder = await tempFolder({
      "main.tf": `resource "aws_lb_listener" "app" {
  default_action {\n type = "forward"\n target_group_arn = "blue"\n }
  lifecycle { ignore_changes = [default_action[0].target_group_arn] }\n}\n`,
    });
    const forward = (target_group_arn: string) => ({ type: "forward", target_group_arn });
    const scan = async (...default_action: object[]) =>
      (
        await scanFake(
          folder,
          { "aws_lb_listener.app": { default_action: [forward("blue")] } },
          { app: { default_action } },
        )
      ).first;
    expect(await scan(forward("green"))).toMatchObject({ status: "in-sync", ignored: [{ field: "default_action" }] });
    expect((await scan(forward("green"), { type: "authenticate-oidc" })).changes).toMatchObject([
      { declared: [forward("green")], cause: "cloud" },
    ]);
  });

  test("on tags_all covers only a default tag that has gone", async () => {
    const provider = 'provider "aws" {\n default_tags { tags = { team = "a" } }\n}\n';
    const folder = await tempFolder(logs('tags = { Name = "a" }\nlifecycle { ignore_changes = [tags_all] }', provider));
    const state = tagged({ Name: "a" }, { team: "a" });
    const { first } = await scanFake(folder, state, { app: { tags: { Name: "b", stray: "c" } } });
    expect(first).toMatchObject({
      changes: [{ field: "tags.Name" }, { field: "tags.stray" }],
      ignored: [{ field: "tags.team" }],
    });
  });
});

describe("statuses", () => {
  test("a field that could not be read keeps a resource from being in sync", async () => {
    const { first, report } = await scanFake(undefined, tagged({}), {
      app: { status: "found", live: {}, unread: { tags: "Denied." } },
    });
    expect(first).toMatchObject({ status: "unchecked", reason: "Denied.", failed: true });
    expect(exitCodeOf(report)).toBe(1);
  });

  test("absence proves nothing until something shows that the account is right", async () => {
    const lone = { [LOGS]: { arn: null } };
    expect((await scanFake(undefined, lone, {})).first).toMatchObject({ status: "unchecked", failed: true });
    const withSibling = { ...lone, "aws_cloudwatch_log_group.other": { arn: null } };
    expect((await scanFake(undefined, withSibling, { other: {} })).first.status).toBe("missing");
  });

  test("what is missing from a module is shown at the root's call", async () => {
    const folder = await tempFolder({
      "main.tf": '\nmodule "outer" { source = "./outer" }',
      "outer/main.tf": 'module "inner" { source = "../inner" }',
      "inner/main.tf": logs("")["main.tf"],
    });
    for (const state of [{}, { [`module.outer.module.inner.${LOGS}`]: {} }])
      expect((await scanFake(folder, state, {})).first).toMatchObject({
        status: "missing",
        source: { file: "main.tf", line: 2 },
      });
  });

  test("a resource that is not in the state is missing only if nothing has its name", async () => {
    const folder = await tempFolder(logs(""));
    expect((await scanFake(folder, {}, {})).first).toMatchObject({ status: "missing", source: { line: 1 } });
    expect((await scanFake(folder, {}, { app: {} })).first).toMatchObject({
      status: "unchecked",
      reason: expect.stringContaining("Import"),
    });
  });

  test("deposed objects are owned, and not compared", async () => {
    const state = { [LOGS]: { $object: { deposed: "00000001" } } };
    expect((await scanFake(undefined, state, {})).resources).toEqual([]);
    expect(ownershipOf(stateOf(state))).toMatchObject([{ id: "app", field: "*" }]);
  });

  test("the audit log is asked about changes and deletions", async () => {
    const state = {
      [LOGS]: { retention_in_days: 7 },
      "aws_cloudwatch_log_group.gone": {},
    };
    const { resources, changes } = await scanFake(
      undefined,
      state,
      { app: { retention_in_days: 1 } },
      { withActors: true },
    );
    expect([changes[0]!.actor?.event, resources[1]!.actor?.event]).toEqual(["retention_in_days", "Delete"]);
  });
});

describe("a rule that another stack owns", () => {
  const rule = { protocol: "tcp", from_port: 5432, to_port: 5432, cidr_blocks: ["10.0.0.0/8"] };
  const group = { "aws_security_group.db": { ingress: [] } };
  const theirs = ownershipOf(
    stateOf({ "aws_security_group_rule.app": { ...rule, type: "ingress", security_group_id: "db" } }),
  );

  test("is not drift, and the other stacks are read only when it matters", async () => {
    const others = vi.fn(async () => theirs);
    await scanFake(undefined, group, { db: { ingress: [] } }, { others });
    expect(others).not.toHaveBeenCalled();
    expect((await scanFake(undefined, group, { db: { ingress: [rule] } }, { others })).first.status).toBe("in-sync");
  });

  test("a second manager is named only where something is wrong", async () => {
    const state = { ...group, [LOGS]: { retention_in_days: 7 } };
    const live = { db: { ingress: [] }, app: { retention_in_days: 1 } };
    const { resources } = await scanFake(undefined, state, live, { others: async () => ownershipOf(stateOf(state)) });
    expect(resources.map(({ alsoManagedBy }) => alsoManagedBy)).toEqual([undefined, ["another stack"]]);
  });

  test("is drift with a warning when they cannot be read", async () => {
    const others = () => Promise.reject(new UserError("Denied."));
    const { first, report } = await scanFake(undefined, group, { db: { ingress: [rule] } }, { others });
    expect([first.status, report.diagnostics[0]?.severity]).toEqual(["drift", "warning"]);
  });
});

test("a secret is in no report, evidence or memory, however it reached a field", async () => {
  const repository = await tempRepository({
    ...logs(
      'tags = { Derived = "x-${var.key}", Plain = var.plain }',
      'variable "key" { sensitive = true }\nvariable "plain" {}\n',
    ),
    "terraform.tfvars": 'key = "planted-one"\nplain = "visible"\n',
  });
  const marked = { sensitive_attributes: [[{ type: "get_attr", value: "result" }]] };
  const state = {
    ...tagged({ Derived: "x-planted-one", Plain: "visible" }),
    "random_password.db": { result: "planted-two", $object: marked },
  };
  const tags = {
    Derived: "planted-three",
    Plain: "edited",
    Copy: "is planted-two",
    db_password: "planted-four",
    Link: "pg://app:planted-five@db",
  };
  const { report, changes, evidence, memory } = await scanFake(repository.path, state, { app: { tags } });
  const source = await evidence();
  expect(changes.filter(({ sensitive }) => !sensitive)).toMatchObject([{ field: "tags.Plain", live: "edited" }]);
  expect(changes).toHaveLength(5);
  expect(source.files["terraform.tfvars"]).toContain("visible");
  expect(JSON.stringify([report, source, memory()])).not.toContain("planted");
});

test("a scan of a part reads and reports only that part, and says so", async () => {
  const folder = await tempFolder({ "main.tf": `${days(30)["main.tf"]}resource "aws_sqs_queue" "new" {}\n` });
  const state = { [LOGS]: { retention_in_days: 30 }, "aws_cloudwatch_log_group.old": {} };
  const scope = { addresses: [LOGS] };
  const { report } = await scanFake(folder, state, { app: { retention_in_days: 7 } }, { scope });
  expect(report).toMatchObject({ scope, resources: [{ address: LOGS, status: "drift" }] });
});

test("arguments that the sweep does not read are listed as not compared", async () => {
  const folder = await tempFolder(
    logs('retention_in_days = 30\n  log_group_class = "STANDARD"\n  skip_destroy = null'),
  );
  const { first } = await scanDays(folder, 30, 30);
  expect(first).toMatchObject({ status: "in-sync", compared: ["retention_in_days"], notCompared: ["log_group_class"] });
});

test("a port opened to the world stays critical beside a range from a secret variable", async () => {
  const folder = await tempFolder({
    "main.tf": `variable "office" {}
resource "aws_security_group" "web" {
  ingress {
    protocol    = "tcp"
    from_port   = 22
    to_port     = 22
    cidr_blocks = [var.office]
  }
}`,
  });
  const group = (range: string) => ({
    ingress: [{ protocol: "tcp", from_port: 22, to_port: 22, cidr_blocks: [range] }],
  });
  const variables = [{ kind: "text", label: "pasted", text: "TF_VAR_office=203.0.113.0/24", secretExcept: [] }];
  const code = { ...(await openLocalCode(folder)), variables };
  const state = { "aws_security_group.web": group("203.0.113.0/24") };
  const { first, changes } = await scanFake(folder, state, { web: group("0.0.0.0/0") }, { code });
  expect(JSON.stringify(first)).not.toContain("203.0.113");
  expect(severityOf(first, changes[0])).toMatchObject({ severity: "critical" });
});
