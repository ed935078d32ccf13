import { expect, onTestFinished, test } from "vitest";
import { stateOf } from "../../e2e/integration/scan/fake-stack";
import { tempFolder } from "../../e2e/support/folders";
import { ambientAccounts } from "./connect";
import { openLocalCode } from "./local/code";
import { providerUses } from "./provider-uses";

const ROLE = "arn:aws:iam::222222222222:role/deploy";

async function usesOf(code: string, state = {}) {
  const { configuration } = await openLocalCode(await tempFolder({ "main.tf": code }));
  return providerUses(stateOf(state), await configuration.evaluate());
}

test("a block's role or project, or the caller's identity in the state, says which account it is", async () => {
  const code = `
    provider "aws" {
      profile = "ops"
      assume_role { role_arn = "${ROLE}" }
    }
    provider "google" { project = "shop-prod" }`;
  expect(await usesOf(code)).toMatchObject([
    { cloud: "aws", account: "222222222222", signIn: { method: "role", roleArn: ROLE, profile: "ops" } },
    { cloud: "gcp", account: "shop-prod" },
  ]);
  const [use] = await usesOf(code, { "data.aws_caller_identity.me": { account_id: "333333333333" } });
  expect(use!.account).toBe("333333333333");
});

test("the command line signs in with an AWS block's profile, which does not vouch for the account", async () => {
  const { connect, close } = ambientAccounts();
  onTestFinished(close);
  const uses = await usesOf('provider "aws" { profile = "ops" }\nprovider "google" { project = "shop-prod" }');
  const [aws, google] = await Promise.all(uses.map(connect));
  expect(aws).toMatchObject({ session: { account: { config: { read: { method: "profile", profile: "ops" } } } } });
  expect(aws).not.toHaveProperty("chosen");
  expect(google).toMatchObject({ chosen: true });
});
