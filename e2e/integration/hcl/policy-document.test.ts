import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { printBlock } from "../../../lib/code/hcl/edit/print";
import { loadConfiguration } from "../../../lib/code/load";
import { openFolder } from "../../../lib/git/folder-tree";
import { parseState } from "../../../lib/terraform/state";
import { tempFolder, terraformIn } from "../../support";

const CALLS = [
  'arn_build("aws", "s3", "", "", "bucket/a:b")',
  'arn_parse("arn:aws:logs:eu-west-1:111111111111:log-group:/a/b:*")',
  'arn_parse("arn:aws:s3")',
  'trim_iam_role_path("arn:aws-cn:iam::111111111111:role/team/ci/deploy")',
  'trim_iam_role_path("arn:aws:iam::111111111111:user/team/deploy")',
];

const WRITTEN = `
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}
resource "terraform_data" "calls" {
  input = jsonencode([${CALLS.map((call) => `try(provider::aws::${call}, "error")`)}])
}
provider "aws" {
  region                      = "eu-west-1"
  access_key                  = "none"
  secret_key                  = "none"
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
}
data "aws_iam_policy_document" "empty" {}
data "aws_iam_policy_document" "repeated" {
  policy_id = "repeated"
  version   = "2008-10-17"
  dynamic "statement" {
    for_each = { Read = ["s3:Get*", "s3:List*"], Write = ["s3:Put*"] }
    content {
      sid     = statement.key
      effect  = null
      actions = statement.value
      condition {
        test     = "NumericLessThan"
        variable = "s3:max-keys"
        values   = [10, true]
      }
    }
  }
}
data "aws_iam_policy_document" "merged" {
  source_policy_documents = [data.aws_iam_policy_document.repeated.json, "", jsonencode({
    statement = [
      { effect = "Deny", Action = ["b", "a", "c"], Resource = ["one"], Principal = { AWS = ["1", "3", "2"], Service = ["x"] }, Extra = 1 },
      { Sid = "Any", Principal = "*", NotAction = [], Condition = { Bool = { secure = false }, Like = { b = ["only"], a = ["z", "y"] } } },
      { Principal = { "*" = ["*"] }, NotPrincipal = {}, Condition = {} },
    ]
  })]
  override_policy_documents = [jsonencode({ Id = "last", Statement = [{ Sid = "Write", Effect = "Deny" }, { Sid = "New" }] })]
  statement {
    sid     = "Read"
    actions = ["s3:GetObject"]
  }
}
`;

const entries = fc.array(fc.constantFrom("*", "a", "B", "b/&{aws:username}", "<é>", "${x}", "10", "9"), {
  maxLength: 3,
});
const principals = fc.array(fc.record({ type: fc.constantFrom("AWS", "*", "Service"), identifiers: entries }), {
  maxLength: 3,
});
const condition = fc.record({
  test: fc.constantFrom("Like", "Bool"),
  variable: fc.constantFrom("k", "J"),
  values: entries,
});
const statement = fc.record(
  {
    effect: fc.constantFrom("Allow", "Deny"),
    actions: entries,
    not_actions: entries,
    resources: entries,
    not_resources: entries,
    principals,
    not_principals: principals,
    condition: fc.array(condition, { maxLength: 4 }),
  },
  { requiredKeys: [] },
);

test("policy documents and functions are worked out byte for byte as the AWS provider gives them", async () => {
  const generated = fc.sample(fc.array(statement, { maxLength: 3 }), { seed: 1, numRuns: 40 }).map((all, index) => {
    const blocks = ["statement", "principals", "not_principals", "condition"];
    return printBlock("data", ["aws_iam_policy_document", `generated${index}`], { statement: all } as never, blocks);
  });
  const code = WRITTEN + generated.join("");
  const names = [...code.matchAll(/^data "(\w+)" "(\w+)"/gm)].map(([, type, name]) => `data.${type}.${name}`);
  const answers = names.map((name) => `"${name}" = [${name}.json, ${name}.minified_json, ${name}.id]`).join("\n");
  const folder = await tempFolder({
    "main.tf": `${code}resource "terraform_data" "all" {\n input = {\n${answers}\n}\n}`,
  });
  const terraform = terraformIn(folder);
  await terraform.init();
  await terraform.apply();
  const { instances } = parseState(readFileSync(`${folder}/terraform.tfstate`));

  // With no state, every answer is Suture's own.
  const { tree, dir } = await openFolder(folder);
  const { resources } = await (await loadConfiguration(tree, dir)).evaluate();
  const { input } = instances.get("terraform_data.calls" as never)!.attributes;
  expect(input).toMatchObject({ value: (resources.get("terraform_data.calls")!.get(["input"]) as any).value });
  const ours = resources.get("terraform_data.all")!;
  for (const name of names) {
    const { json, minified_json, id } = instances.get(name as never)!.attributes;
    expect(ours.get(["input", name]), name).toMatchObject({ value: [json, minified_json, id] });
  }
});
