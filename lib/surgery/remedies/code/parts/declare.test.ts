import { afterAll, expect, test } from "vitest";
import { fakeSession, stateOf } from "../../../../../e2e/integration/scan/fake-stack";
import { removeTempFolders, tempRepository } from "../../../../../e2e/support/folders";
import { type Declaration, parentOfType } from "../../../../clouds";
import { openLocalCode } from "../../../../stack/local/code";
import type { Planning } from "../../../plan/planning";
import type { CodeOperation } from "../../../plan/schema";
import { draftAccept } from "../accept";
import { applySplices } from "../change";

afterAll(removeTempFolders);

type Objects = Parameters<typeof stateOf>[0];

/** Accepts the resources that `live` names, with no provider. `details` answers a declaration's own read. */
async function accept(files: Record<string, string>, state: Objects, live: Objects, details = {}) {
  const { path } = await tempRepository(files);
  const byId = Object.entries(live).map(([address, values]) => [address.split(".").at(-1), values]);
  const session = {
    ...fakeSession(Object.fromEntries(byId)),
    readFresh: async () => ({ status: "found", live: details }),
  };
  const stack = {
    name: "app",
    code: () => openLocalCode(path),
    connect: () => async () => ({ session, region: "eu-west-1" }),
    neighbours: async () => [],
    branchTarget: async () => ({}),
  };
  const planning = { id: "plan", stack, state: stateOf(state) } as unknown as Planning;
  const draft = await draftAccept(
    planning,
    Object.keys(live).map((target) => ({ target })),
  );
  const edited = (draft.operation as CodeOperation).files.map(({ path, splices }) => [
    path,
    applySplices(files[path] ?? "", splices),
  ]);
  return { ...draft, edited: Object.fromEntries(edited) as Record<string, string> };
}

const GROUP = 'resource "aws_security_group" "web" {\n}\n';
const SSH = { protocol: "tcp", from_port: 22, to_port: 22, cidr_blocks: ["10.0.0.0/8"] };
const HTTPS = { ...SSH, from_port: 443, to_port: 443 };
const RULES = { rules: [{ id: "sgr-1", ip_protocol: "tcp", from_port: 22, to_port: 22, cidr_ipv4: "10.0.0.0/8" }] };
const group = (ingress: object[], more = {}) => ({ "aws_security_group.web": { id: "web", ingress, ...more } });

test("a rule follows its sibling, in that one's type and in the file's line ends", async () => {
  const sibling = `resource "aws_security_group_rule" "https" {\n  security_group_id = aws_security_group.web.id\n} # Public\n`;
  const crlf = (text: string) => text.replaceAll("\n", "\r\n");
  const state = {
    ...group([]),
    "aws_security_group_rule.https": { ...HTTPS, type: "ingress", security_group_id: "web" },
  };
  const files = { "main.tf": GROUP, "rules.tf": crlf(`${sibling}\nlocals {}\n`) };
  const { edited, shared } = await accept(files, state, group([HTTPS, SSH]));
  expect(shared).toEqual([]);
  expect(edited).toEqual({
    "rules.tf": crlf(`${sibling}
import {
  to = aws_security_group_rule.web_ingress_tcp_22
  id = "web_ingress_tcp_22_22_10.0.0.0/8"
}

resource "aws_security_group_rule" "web_ingress_tcp_22" {
  security_group_id = aws_security_group.web.id
  type              = "ingress"
  protocol          = "tcp"
  from_port         = 22
  to_port           = 22
  cidr_blocks       = ["10.0.0.0/8"]
}

locals {}
`),
  });
});

test("a first rule is of the current type, with its parent's provider and region", async () => {
  const code = `provider "aws" { alias = "west" }\n${GROUP.replace("\n", '\n  provider = aws.west\n  region = "us-west-2"\n').trimEnd()}`;
  const { edited } = await accept(
    { "main.tf": code },
    group([], { $alias: "west", region: "us-west-2", arn: null }),
    group([SSH]),
    RULES,
  );
  expect(edited["main.tf"]).toBe(`${code}

import {
  to = aws_vpc_security_group_ingress_rule.web_ingress_tcp_22
  id = "sgr-1@us-west-2"
}

resource "aws_vpc_security_group_ingress_rule" "web_ingress_tcp_22" {
  provider = aws.west

  region            = "us-west-2"
  security_group_id = aws_security_group.web.id
  ip_protocol       = "tcp"
  from_port         = 22
  to_port           = 22
  cidr_ipv4         = "10.0.0.0/8"
}
`);
});

test("under default tags, a rule takes the type that an import would not tag", async () => {
  const code = `provider "aws" {\n  default_tags { tags = { Team = "web" } }\n}\n${GROUP}`;
  const { edited, warnings } = await accept({ "main.tf": code }, group([]), group([SSH]), RULES);
  expect(edited["main.tf"]).toContain('resource "aws_security_group_rule"');
  expect(warnings[0]).toContain("Terraform would add the provider's default tags");
});

test("a group that lists its egress inline gets an ingress block", async () => {
  const files = { "main.tf": GROUP.replace("\n", "\n  egress = []\n") };
  const { edited } = await accept(files, group([], { egress: [] }), group([SSH], { egress: [] }));
  expect(edited["main.tf"]).toMatch(/^resource "aws_security_group" "web" \{[^}]*\n {2}ingress \{/);
  expect(edited["main.tf"]).not.toContain("import");
});

const ADMIN = "arn:aws:iam::aws:policy/AdministratorAccess";
const role = (address: string, ...managed_policy_arns: string[]) => ({ [address]: { managed_policy_arns } });

test.each([
  [
    "the output that is named after it",
    'output "n" { value = "this" }\noutput "role_name" { value = aws_iam_role.this.name }',
    "module.app.role_name",
  ],
  ["a literal, with the reason", "", '"this"'],
])("a parent in a module is named by %s", async (_, outputs, expression) => {
  const files = {
    "main.tf": 'module "app" {\n  source = "./m"\n}\n',
    "m/main.tf": `resource "aws_iam_role" "this" {}\n${outputs}\n`,
  };
  const address = "module.app.aws_iam_role.this";
  const { edited, warnings } = await accept(files, role(address), role(address, ADMIN));
  expect(Object.keys(edited)).toEqual(["main.tf"]);
  expect(edited["main.tf"]).toContain(
    `"app_administrator_access" {\n  role       = ${expression}\n  policy_arn = "${ADMIN}"\n}`,
  );
  expect(warnings.some((warning) => warning.startsWith("module.app has no output"))).toBe(!outputs);
});

test("a second Accept after the merge adds nothing, and says that an apply is due", async () => {
  const [state, live] = [role("aws_iam_role.app"), role("aws_iam_role.app", ADMIN)];
  const { edited } = await accept({ "main.tf": 'resource "aws_iam_role" "app" {}\n' }, state, live);
  await expect(accept(edited, state, live)).rejects.toThrow(
    "The code already declares aws_iam_role_policy_attachment.app_administrator_access, waiting for an apply.",
  );
});

test("a root with only JSON gets a file of its own", async () => {
  const files = { "main.tf.json": JSON.stringify({ resource: { aws_iam_role: { app: {} } } }) };
  const { edited } = await accept(files, role("aws_iam_role.app"), role("aws_iam_role.app", ADMIN));
  expect(Object.keys(edited)).toEqual(["aws_iam_role_policy_attachment_app.tf"]);
});

test("nothing is declared beside a list that would remove it", async () => {
  const list = "aws_iam_role_policy_attachments_exclusive";
  const code = `resource "aws_iam_role" "app" {}\nresource "${list}" "all" {\n  role_name = aws_iam_role.app.name\n  policy_arns = []\n}\n`;
  const state = { ...role("aws_iam_role.app"), [`${list}.all`]: { role_name: "app", policy_arns: [] } };
  await expect(accept({ "main.tf": code }, state, role("aws_iam_role.app", ADMIN))).rejects.toThrow(
    /exclusive\.all lists them all.* Accept its policy_arns instead\. See main\.tf:4/,
  );
});

test("a bucket gets no second ACL", async () => {
  const code = 'resource "aws_s3_bucket" "files" {}\nresource "aws_s3_bucket_acl" "it" {}\n';
  const state = {
    "aws_s3_bucket.files": { bucket: "files" },
    "aws_s3_bucket_acl.it": { bucket: "files", acl: "private" },
  };
  const live = { "aws_s3_bucket.files": { grant: [{ uri: "everyone", permissions: ["READ"] }] } };
  await expect(accept({ "main.tf": code }, state, live)).rejects.toThrow(
    "aws_s3_bucket_acl.it already holds its grant",
  );
});

test("a part that only the provider can read is refused without one", async () => {
  const [state, live] = [[], [{ name: "fix" }]].map((inline_policy) => ({ "aws_iam_role.app": { inline_policy } }));
  await expect(accept({ "main.tf": 'resource "aws_iam_role" "app" {}\n' }, state!, live!)).rejects.toThrow(
    "Accept it with a full scan, or import app:fix as a",
  );
});

const [viewer, member] = ["roles/viewer", "user:ops@example.com"];
const condition = { title: "Until May", expression: "request.time < x" };

test.each([
  ["aws_vpc_endpoint", "subnet_ids", "subnet-1", "it/subnet-1", { subnet_id: "subnet-1" }],
  [
    "aws_route_table",
    "route",
    { ipv6_cidr_block: "::/0", gateway_id: "igw" },
    "it_::/0",
    { destination_ipv6_cidr_block: "::/0", gateway_id: "igw" },
  ],
  ["google_project", "iam_members", { role: viewer, member }, `it ${viewer} ${member}`, { role: viewer, member }],
  [
    "google_storage_bucket",
    "iam_members",
    { role: viewer, member, condition: condition.expression },
    `b/it ${viewer} ${member} Until May`,
    { role: viewer, member, condition: [condition] },
  ],
])("a stray of %s in %s has its import id and arguments", (type, field, item, importId, expected) => {
  const [declaration] = parentOfType(type)!.parts.find(({ name }) => name === field)!.declare as Declaration<never>[];
  const bindings = [
    { role: viewer, members: [member], condition },
    { role: viewer, members: [member] },
  ];
  const [resource] = declaration!.resources({
    parent: "it",
    state: {},
    items: [item],
    live: [item],
    details: { bindings },
  });
  expect([resource!.importId, resource!.arguments]).toEqual([importId, expected]);
});
