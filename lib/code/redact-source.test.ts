import { expect, test } from "vitest";
import { memoryTree } from "./hcl/fixtures/memory-tree";
import { loadConfiguration } from "./load";
import { createRedactor } from "./redact-source";

const FILES = {
  "main.tf": `variable "size" {}
variable "seed" {
  description = "Seeds the generator"
  sensitive   = true
  default     = "LEAK-default"
}
locals {
  innocent = "LEAK-local"
  url      = "postgres://app:LEAK-url@db/app"
  # old password = "LEAK-comment"
  tasks    = jsonencode([{ name = "API_TOKEN", value = "LEAK-pair" }])
  script   = <<-EOT
    echo visible
    export DB_PASSWORD=LEAK-script
  EOT
}
resource "aws_instance" "this" {
  instance_type = var.size
  ami           = "ami-visible"
  password      = local.innocent
  note          = var.seed
  shape         = yamldecode(file("data.yml")).shape
  user_data     = <<-EOT
    LEAK-heredoc \${var.size}
  EOT
  environment {
    variables = { MODE = "LEAK-env" }
  }
}`,
  "terraform.tfvars": '# LEAK-note\nother = { list = ["LEAK-list", 31337] }\nsize  = "t3.small"\n',
  "data.yml": "other: LEAK-yaml\nshape: round\n",
};

const evaluation = await (await loadConfiguration(memoryTree(FILES), ".")).evaluate();
const resource = evaluation.resources.get("aws_instance.this")!;
const shown = ["instance_type", "shape"].map((field) => resource.trace([field]).origins[0]!.range!);
const redact = createRedactor({ evaluation, shown });

test.each(Object.entries(FILES))("%s loses its secrets and keeps its lines", (file, text) => {
  expect(redact(file, text)).not.toMatch(/LEAK|31337/);
  expect(redact(file, text).split("\n")).toHaveLength(text.split("\n").length);
});

test("what is no secret stays readable", () => {
  expect(redact("main.tf", FILES["main.tf"])).toMatch(
    /Seeds the generator[^]*echo visible[^]*ami-visible[^]*local\.innocent/,
  );
  expect(redact("terraform.tfvars", FILES["terraform.tfvars"])).toContain('size  = "t3.small"');
  expect(redact("data.yml", FILES["data.yml"])).toContain("shape: round");
});

test("an older version is redacted by the same places", () => {
  expect(redact("terraform.tfvars", 'size = "t3.nano"\ngone = "LEAK"\n')).toBe('size = "t3.nano"\ngone = "(hidden)"\n');
  const older = 'locals {\n innocent = "LEAK-1"\n}\nresource "aws_instance" "this" {\n note = "LEAK-2"\n}';
  expect(redact("main.tf", older)).not.toContain("LEAK");
  expect(redact("a.tfvars.json", '{"a": {"b": "LEAK"}}')).toBe('{"a": {"b": "(hidden)"}}');
});

test("a version that cannot be checked is withheld", () => {
  expect(redact("main.tf", 'a = "LEAK\nb = 1\n')).toMatch(/^# Not shown[^\n]*\n\n$/);
  expect(redact("data.yml", "other: round\nshape: LEAK\n")).not.toContain("LEAK");
});
