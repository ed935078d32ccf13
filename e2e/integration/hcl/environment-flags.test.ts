import { expect, test, vi } from "vitest";
import { openLocalCode } from "../../../lib/stack/local/code";
import { tempFolder, terraformIn } from "../../support";
import { stubEnvs } from "../../support/stubs";

const NAMES = ["a", "b", "c", "d", "e", "f", "g", "h"];
const ENVIRONMENT = {
  TF_CLI_ARGS: String.raw`-no-color -var a=general --var='c=it'\''s $HOME \n' -var=h=general`,
  TF_CLI_ARGS_plan: String.raw`-var=a=plan -var b=first	-var-file "my vars/prod.tfvars" -var "d=\"x\" \n y" -var e=a\ b=c -var=f= ; -var g=late`,
  TF_VAR_g: "environment",
};

test("TF_CLI_ARGS and TF_CLI_ARGS_plan give the values that Terraform plans with", async ({ onTestFinished }) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const folder = await tempFolder({
    "main.tf": `${NAMES.map((name) => `variable "${name}" {}\n`).join("")}
resource "terraform_data" "all" { input = [${NAMES.map((name) => `var.${name}`)}] }`,
    "terraform.tfvars": 'a = "automatic"\nb = "automatic"',
    "my vars/prod.tfvars": 'b = "file"\nd = "file"',
  });
  await terraformIn(folder, { env: ENVIRONMENT }).exec("plan", "-out=plan", "-var=h=flag");
  const { resource_changes } = JSON.parse(await terraformIn(folder).exec("show", "-json", "plan"));

  stubEnvs(ENVIRONMENT);
  const code = await openLocalCode(folder, { variables: [{ assignment: "h=flag" }] });
  const ours = (await code.configuration.evaluate(code)).resources.get("terraform_data.all")!.get(["input"]);
  expect(ours).toMatchObject({ value: resource_changes[0].change.after.input });
});
