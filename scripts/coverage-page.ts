import { BEYOND_MOTO } from "../e2e/integration/clouds/aws/moto-gaps";
import { CLOUDS, CLOUD_LABELS, KINDS, kindOf, PARENTS, type Cloud, type Kind } from "../lib/clouds";
import { awsPolicy } from "../lib/clouds/aws/policies";
import type { Field } from "../lib/drift/field";

const code = (text: string) => `\`${text}\``;
const table = (...rows: string[][]) =>
  [rows[0]!, rows[0]!.map(() => "---"), ...rows.slice(1)].reduce(
    (text, cells) => `${text}\n| ${cells.join(" | ")} |`,
    "<!-- prettier-ignore -->",
  );

function fieldCell(kind: Kind, field: Field): string {
  const marks = [
    field.fixed && "¹",
    BEYOND_MOTO[kind.type]?.includes(field.name) && "²",
    field.sensitive && "³",
    field.volatile && "⁴",
  ];
  return code(field.name) + marks.filter(Boolean).join(" ");
}

function kindsOf(cloud: Cloud): string {
  const rows = KINDS.filter((kind) => kind.cloud === cloud).map((kind) => [
    [kind.type, ...(kind.aliases ?? [])].map(code).join(", "),
    kind.fields.map((field) => fieldCell(kind, field)).join(", ") || "Existence only",
    [(kind.inventory || kind.within || kind.crnType) && "Listed", kind.adopt && "Quick adopt"]
      .filter(Boolean)
      .join(", "),
    cloud === "aws"
      ? (kind.notCompared ?? "")
      : [kind.permissions.read, kind.permissions.write ?? []]
          .map((names) => names.map(code).join(", "))
          .filter(Boolean)
          .join("; to revert, "),
  ]);
  return `## ${CLOUD_LABELS[cloud]}\n\n${table(["Type", "Compared", "Unmanaged", cloud === "aws" ? "Terraform also reads" : "Permissions"], ...rows)}`;
}

function partsTable(): string {
  const rows = PARENTS.flatMap(({ type, aliases = [], parts }) =>
    parts.map(({ name, owner, permissions = [], removal }, index) => [
      index === 0 ? [type, ...aliases].map(code).join(", ") : "",
      code(name),
      code(owner),
      permissions.map(code).join(", "),
      removal || kindOf(type)?.fields.some((field) => field.name === name && !field.fixed) ? "Yes" : "",
    ]),
  );
  return table(["Parent", "Field", "Declared by", "Its own read needs", "Revert removes it"], ...rows);
}

function policyTable(): string {
  const [read, write] = (["read", "write"] as const).map((access) => awsPolicy(access).Statement[0]!.Action);
  const serviceOf = (action: string) => action.split(":")[0]!;
  const cell = (actions: string[] = [], service: string) =>
    actions
      .filter((action) => serviceOf(action) === service)
      .map((action) => action.split(":")[1])
      .join(", ");
  const services = [...new Set(read!.map(serviceOf))];
  return table(
    ["Service", "To scan", "To revert"],
    ...services.map((service) => [code(service), cell(read, service), cell(write, service)]),
  );
}

export function coveragePage(): string {
  return `# What a quick scan reads

<!-- Generated from the kinds: npx tsx scripts/write-coverage.ts -->

A quick scan compares the fields below, and no others. Any other type is \`unchecked\` until you run a full scan. The last
column of the AWS table names the main settings left to a full scan; most arguments that force a replacement are left
out too. [Clouds](clouds.md) says how each cloud was tested.

- ¹ Suture's own calls never revert it. The provider can, unless it takes a replacement.
- ² Not changed in the test against Terraform: moto lacks the call, or the field excludes one that is changed.
- ³ Shown as changed, without the value.
- ⁴ The cloud moves it by itself, so it is drift only where the code sets it.

${CLOUDS.map(kindsOf).join("\n\n")}

## Parts

Every scan looks for [strays](drift.md#parts-that-nobody-declares) in these fields. Where no permission is named, the
parent's own read shows the part.

${partsTable()}

## IAM actions

The account form shows these as policies for your partition. Both also allow the use of KMS keys through Parameter
Store and Lambda only. The second adds Secrets Manager, grants for encrypted volumes, and passing a role to EC2, ECS
tasks and Lambda. It covers Suture's own calls: a [revert through the provider](surgery.md#revert) needs the actions
that \`terraform apply\` would call.

${policyTable()}
`;
}
