/** A repository's history in which each commit changes one thing that a value may depend on, or one that it may not. */
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import type { Changes, Commit } from "../../support/fast-import";

export const UNIT = "live/eu/app";

/** In every commit, `logs.inputs` has each of these as its argument `input0`, `input1`… */
export const INPUTS = [
  "var.plain",
  "var.defaulted",
  "var.chosen",
  'tonumber(file("days.txt"))',
  'tonumber(file("${path.module}/../../current/days.txt"))',
  'length(fileset(path.module, "*.csv"))',
  'length(file("first.tf"))',
  'tonumber(templatefile("days.tpl", { base = var.plain }))',
];

/** Also gives the root module's folder at each commit. It takes `chosen.tfvars` as a `-var-file`. */
export function randomHistory(seed: number, length: number): (Commit & { dir: string })[] {
  const [draws] = fc.sample(fc.noBias(fc.infiniteStream(fc.nat(999_999))), { seed, numRuns: 1 });
  const random = () => draws!.next().value / 1e6;
  const pick = <T>(items: T[]): T => items[Math.floor(random() * items.length)]!;
  const maybe = (text: string) => pick([text, ""]);
  // Each number is written once, so a commit that is skipped wrongly takes its value with it.
  let last = 100;
  const fresh = () => ++last;
  const leaf = () => pick([fresh(), ...INPUTS]);
  const value = () =>
    pick([
      leaf(),
      "local.outer",
      "local.inner",
      "module.sizes.days",
      "values(module.sizes)[0]",
      "length(aws_sqs_queue.many)",
      "sum([for it in [local.inner] : it])",
      "tonumber(jsondecode(data.aws_iam_policy_document.text.json).Id)",
    ]);
  const call = (name: string) => `module "${name}" {\n  source = "MODULES/${name}"\n`;

  let [dir, modules, name] = ["envs/prod", "modules", "app"];
  /** Top-level blocks by module. Each is written anew on its own, into any of the module's files. */
  const blocks: Record<string, () => string> = {
    "root/app": () =>
      `resource "logs" "NAME" {\n  note = ${fresh()}\n  days = ${value()}\n${maybe(`  count = ${pick([0, 1])}\n`)}}`,
    "root/nested": () =>
      `resource "logs" "nested" {\n  dynamic "rule" {\n    for_each = [${value()}]\n    content { days = rule.value }\n  }\n}`,
    "root/inputs": () => `resource "logs" "inputs" {\n${INPUTS.map((it, at) => `  input${at} = ${it}\n`).join("")}}`,
    "root/many": () => `resource "aws_sqs_queue" "many" {\n  count = ${fresh() % 7}\n}`,
    "root/outer": () => `locals {\n  outer = ${pick([leaf(), "local.inner"])}\n  spare = ${fresh()}\n}`,
    "root/inner": () => `locals { inner = ${leaf()} }`,
    "root/variables": () =>
      `variable "plain" {}\nvariable "chosen" { default = 1 }\nvariable "defaulted" { default = ${fresh()} }`,
    "root/document": () => `data "aws_iam_policy_document" "text" { policy_id = "\${${leaf()}}" }`,
    "root/provider": () => `provider "logs" { days = ${value()} }`,
    "root/sizes": () => `${call("sizes")}  factor = ${leaf()}\n}`,
    "root/service": () => `${call("service")}${maybe(`  days = ${value()}\n`)}  note = ${fresh()}\n}`,
    "root/lookalike": () => `output "text" {\n  value = <<E\n}\nlocals { inner = ${fresh()} }\nE\n}`,
    "root/comment": () => `/* é\nlocals { outer = ${fresh()} }\n*/`,
    "sizes/all": () => `variable "factor" {}\noutput "days" { value = var.factor + ${fresh() * 1000} }`,
    "service/variables": () => `variable "days" { default = ${fresh()} }\nvariable "note" { default = ${fresh()} }`,
    "service/main": () => `resource "logs" "this" { days = ${pick(["var.days", `var.days + ${fresh() * 1000}`])} }`,
  };
  const override = () => `locals { ${pick(["inner", "outer"])} = ${fresh()} }\n`;
  /** Whole files. Empty text stands for none. */
  const files: Record<string, () => Changes[string]> = {
    "ROOT/terraform.tfvars": () => `plain = ${fresh()}\n${maybe(`defaulted = ${fresh()}\n`)}`,
    "ROOT/late.auto.tfvars": () => pick([`plain = ${fresh()}\n`, `defaulted = ${fresh()}\n`, ""]),
    "ROOT/later.auto.tfvars.json": () => pick([maybe(`{"plain": ${fresh()}}`), ""]),
    "ROOT/chosen.tfvars": () => `chosen = ${fresh()}\n`,
    "ROOT/days.txt": () => `${fresh()}`,
    "ROOT/days.tpl": () => `\${base + ${fresh() * 1000}}`,
    "ROOT/one.csv": () => maybe("1"),
    "ROOT/two.csv": () => maybe("2"),
    "ROOT/first.tf": () => `#${"-".repeat(fresh())}\n`,
    "ROOT/x_override.tf": () => pick([override(), { link: "../../shared/override.tf" }, "", ""]),
    "ROOT/x_override.tofu": () => pick([override(), "", ""]),
    "ROOT/README.md": () => `${fresh()}`,
    "shared/override.tf": () => maybe(override()),
    current: () => ({ link: pick(["data/a", "data/b", "data/hop"]) }),
    "data/hop": () => ({ link: pick(["a", "b"]) }),
    "data/a/days.txt": () => `${fresh()}`,
    "data/b/days.txt": () => `${fresh()}`,
    "elsewhere/link": () => ({ link: `${fresh()}` }),
    "live/root.hcl": () => `inputs = { days = ${fresh()} }\n`,
    "live/eu/root.hcl": () => maybe(`inputs = { days = ${fresh()} }\n`),
    "live/common.hcl": () => `locals { days = ${fresh()} }\n`,
    [`${UNIT}/terraform.tfvars`]: () => pick([`days = ${fresh()}\n`, "", ""]),
    [`${UNIT}/terragrunt.hcl`]: () =>
      `include { path = find_in_parent_folders("root.hcl") }\nterraform { source = "../MODULES/service" }\n` +
      maybe(`inputs = { days = read_terragrunt_config("../../common.hcl").locals.days }\n`),
  };

  const someFile = () => pick(["main.tf", "more.tf", `file${fresh()}.tf`]);
  const placed = new Map(Object.entries(blocks).map(([id, write]) => [id, { file: someFile(), text: write() }]));
  const written = new Map(Object.entries(files).map(([path, write]) => [path, write()]));
  const edit = (id: string, change: { file?: string; text?: string }) =>
    placed.set(id, { ...placed.get(id)!, ...change });
  const renameResource = () => {
    const text = `moved {\n  from = logs.${name}\n  to = logs.${(name = `app${fresh()}`)}\n}`;
    placed.set(`root/${name}`, { file: someFile(), text });
  };
  const steps = [
    ...Object.entries(blocks).map(
      ([id, write]) =>
        () =>
          edit(id, { text: write() }),
    ),
    ...Object.entries(files).map(
      ([path, write]) =>
        () =>
          written.set(path, write()),
    ),
    () => edit(pick([...placed.keys()]), { file: someFile() }),
    () => (dir = `envs/prod${fresh()}`),
    () => (modules = `modules${fresh()}`),
    renameResource,
  ];

  function render(): Changes {
    const tree: Changes = {};
    const filled = (text: string) => text.replace("MODULES", `../../${modules}`).replace("NAME", name);
    for (const [id, { file, text }] of placed) {
      const [module] = id.split("/");
      const path = `${module === "root" ? dir : `${modules}/${module}`}/${file}`;
      tree[path] = `${(tree[path] as string | undefined) ?? ""}${filled(text)}\n`;
    }
    for (const [path, content] of written)
      if (content) tree[path.replace("ROOT", dir)] = typeof content === "string" ? filled(content) : content;
    return tree;
  }

  let before: Changes = {};
  return Array.from({ length }, (_, at) => {
    const dirBefore = dir;
    // A step comes three times running, so that some values last for one commit and no other evaluation sees them.
    steps[(seed * Math.ceil(length / 3) + Math.floor(at / 3)) % steps.length]!();
    while (random() < 0.25) pick(steps)();
    const tree = render();
    const isInside = at > 0 && at < length - 1;
    if (isInside && random() < 0.04) tree[pick(Object.keys(tree).filter((path) => path.endsWith(".tf")))] = "locals {";
    const paths = Object.keys({ ...before, ...tree }).filter((path) => !isDeepStrictEqual(before[path], tree[path]));
    before = tree;
    return {
      dir,
      changes: Object.fromEntries(paths.map((path) => [path, tree[path] ?? null])),
      branch: isInside && random() < 0.1 ? { [`${dirBefore}/z_override.tf`]: override() } : undefined,
    };
  });
}
