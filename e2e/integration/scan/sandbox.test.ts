import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Sandbox, startSandbox } from "../../../lib/sandbox/estate";
import { scanJson, tempFolder } from "../../support";
import { IS_THOROUGH } from "../../support/thorough";

let sandbox: Sandbox;
const scanAll = () =>
  Promise.all(sandbox.roots.map((root) => scanJson(join(sandbox.repository.path, root), sandbox.env)));

// The browser journeys start the sandbox too.
describe.runIf(IS_THOROUGH)("the sandbox", () => {
  beforeAll(async () => void (sandbox = await startSandbox()));
  afterAll(() => sandbox?.stop());

  test("every stack is in sync as OpenTofu applied it, in both accounts", async () => {
    const scans = await scanAll();
    const resources = scans.flatMap(({ report }) => report.resources);
    expect(resources.filter(({ status }) => status !== "in-sync")).toEqual([]);
    expect(new Set(resources.map(({ account }) => account))).toEqual(new Set(sandbox.accounts.map(({ id }) => id)));
  });

  describe("after changes in the console", () => {
    beforeAll(() => sandbox.drift());

    test("there is each kind of finding", async () => {
      const scans = await scanAll();
      const production = await scanJson(
        join(sandbox.repository.path, "envs/production"),
        sandbox.env,
        "--unmanaged",
        "--quick",
      );
      expect(Object.assign({}, ...scans.map(({ causes }) => causes))).toEqual({
        'module.service["checkout"].aws_instance.this instance_type': "cloud",
        'module.service["search"].aws_security_group.this ingress': "cloud",
        'module.service["catalog"].aws_instance.this tags.Team': "cloud",
        'module.service["checkout"].aws_iam_role.this assume_role_policy': "cloud",
        "aws_s3_bucket_public_access_block.invoices block_public_policy": "cloud",
        "aws_eks_cluster.main enabled_cluster_log_types": "cloud",
        "aws_cloudwatch_event_rule.nightly_invoices state": "cloud",
        "aws_ssm_parameter.database_password value": "cloud",
        "aws_cloudwatch_log_group.billing retention_in_days": "unapplied",
        "aws_cloudwatch_log_group.this retention_in_days": "masked",
      });
      expect(scans.flatMap(({ withStatus }) => withStatus("missing"))).toEqual([
        'module.service["catalog"].aws_cloudwatch_log_group.this',
      ]);
      expect(production.withStatus("unmanaged")).toEqual([expect.stringContaining("example-customer-export")]);
      expect(scans.map(({ stdout }) => stdout).join()).not.toMatch(/sandbox-only-password|rotated-by-hand/);
    });

    test("the stack on Azure has an edited rule and a stray one", async () => {
      const { url, ca, tenantId, subscriptionId, clientId, secret } = sandbox.azure;
      const { causes, withStatus } = await scanJson(join(sandbox.repository.path, "analytics"), {
        ...sandbox.env,
        ...{ ARM_METADATA_HOSTNAME: new URL(url).host, SSL_CERT_FILE: join(await tempFolder({ ca }), "ca") },
        ...{ ARM_TENANT_ID: tenantId, ARM_SUBSCRIPTION_ID: subscriptionId, ARM_CLIENT_ID: clientId },
        ARM_CLIENT_SECRET: secret,
      });
      expect([causes, withStatus("in-sync")]).toEqual([
        {
          "azurerm_network_security_group.warehouse security_rule": "cloud",
          "azurerm_network_security_rule.reports source_address_prefix": "cloud",
        },
        ["azurerm_resource_group.analytics"],
      ]);
    });

    test("a deep scan of the Terragrunt unit finds the same hidden change", async () => {
      const { causes, code } = await scanJson(join(sandbox.repository.path, "live/audit"), sandbox.env, "--deep");
      expect([code, causes]).toEqual([2, { "aws_cloudwatch_log_group.this retention_in_days": "masked" }]);
    });
  });
});
