import { posix } from "node:path";
import type { Blueprint, Cloud, Target } from "./blueprint";
import { commandsFor, CONFTEST_VERSION } from "./commands";

type Role = "plan" | "apply";

const CHECKOUT = { uses: "actions/checkout@v5", with: { "persist-credentials": false } };
const PERMISSIONS = { contents: "read", "id-token": "write" };

export const GITHUB_SETUP: Record<Cloud | "always", string> = {
  always: "In Settings > Environments, create each environment that the apply jobs name, with required reviewers.",
  aws: "Set the variable AWS_ACCOUNT_ID, and create the roles terraform-plan (read) and terraform-apply (write) for GitHub's OIDC provider.",
  google:
    "Set the variables GCP_PROJECT and GCP_IDENTITY_PROVIDER, and create the service accounts terraform-plan and terraform-apply.",
  azure:
    "Set the variables AZURE_TENANT_ID, AZURE_SUBSCRIPTION_ID, AZURE_PLAN_CLIENT_ID and AZURE_APPLY_CLIENT_ID, with federated credentials.",
};

function signIn({ clouds, prefix, region }: Target, role: Role): object[] {
  const variable = (name: string) => `\${{ vars.${prefix}_${name} || vars.${name} }}`;
  const steps: Record<Cloud, object> = {
    aws: {
      uses: "aws-actions/configure-aws-credentials@v5",
      with: {
        "role-to-assume": `arn:aws:iam::${variable("AWS_ACCOUNT_ID")}:role/terraform-${role}`,
        "aws-region": region,
      },
    },
    google: {
      uses: "google-github-actions/auth@v3",
      with: {
        workload_identity_provider: variable("GCP_IDENTITY_PROVIDER"),
        service_account: `terraform-${role}@${variable("GCP_PROJECT")}.iam.gserviceaccount.com`,
      },
    },
    azure: {
      uses: "azure/login@v2",
      with: {
        "client-id": variable(`AZURE_${role.toUpperCase()}_CLIENT_ID`),
        "tenant-id": variable("AZURE_TENANT_ID"),
        "subscription-id": variable("AZURE_SUBSCRIPTION_ID"),
      },
    },
  };
  return clouds.map((cloud) => steps[cloud]);
}

function job(target: Target, settings: object, steps: object[]): object {
  const defaults = { run: { shell: "bash", "working-directory": target.dir } };
  return { ...settings, "runs-on": "ubuntu-24.04", permissions: PERMISSIONS, defaults, steps: [CHECKOUT, ...steps] };
}

function jobsFor(target: Target, branch: string): [string, object][] {
  const { name, dir, tool, version } = target;
  const commands = commandsFor(target);
  const install =
    tool === "tofu"
      ? { uses: "opentofu/setup-opentofu@v1", with: { tofu_version: version, tofu_wrapper: false } }
      : { uses: "hashicorp/setup-terraform@v3", with: { terraform_version: version, terraform_wrapper: false } };
  const release = `https://github.com/open-policy-agent/conftest/releases/download/v${CONFTEST_VERSION}`;
  const installConftest = [
    `curl -fsSL ${release}/conftest_${CONFTEST_VERSION}_Linux_x86_64.tar.gz | tar -xz -C "$RUNNER_TEMP" conftest`,
    'echo "$RUNNER_TEMP" >> "$GITHUB_PATH"',
  ];
  const delivers = `github.event_name == 'push' && github.ref == 'refs/heads/${branch}'`;
  const plan = job(target, {}, [
    install,
    { name: "Install conftest", run: `${installConftest.join("\n")}\n` },
    ...signIn(target, "plan"),
    ...[commands.init, ...commands.plan, commands.policy].map((run) => ({ run })),
    {
      if: delivers,
      uses: "actions/upload-artifact@v4",
      with: {
        name: `plan-${name}`,
        path: posix.join(dir, "tfplan"),
        "retention-days": 1,
        "if-no-files-found": "error",
        "include-hidden-files": true,
      },
    },
  ]);
  const gate = {
    needs: `plan-${name}`,
    if: delivers,
    environment: name,
    concurrency: { group: `apply-${name}`, "cancel-in-progress": false },
  };
  const apply = job(target, gate, [
    install,
    ...signIn(target, "apply"),
    { uses: "actions/download-artifact@v5", with: { name: `plan-${name}`, path: dir } },
    { run: commands.init },
    { run: commands.apply },
  ]);
  return [
    [`plan-${name}`, plan],
    [`apply-${name}`, apply],
  ];
}

export function githubFiles({ targets, branch }: Blueprint): Record<string, object> {
  const scans = targets.map((target) => {
    const steps = [
      { uses: "actions/setup-node@v5", with: { "node-version": 22 } },
      ...signIn(target, "plan"),
      { run: commandsFor(target).scan },
    ];
    return [`drift-${target.name}`, job(target, {}, steps)];
  });
  return {
    ".github/workflows/terraform.yml": {
      name: "Terraform",
      on: { pull_request: {}, push: { branches: [branch] } },
      permissions: {},
      env: { TF_IN_AUTOMATION: "true" },
      jobs: Object.fromEntries(targets.flatMap((target) => jobsFor(target, branch))),
    },
    ".github/workflows/drift.yml": {
      name: "Drift",
      on: { schedule: [{ cron: "17 5 * * *" }], workflow_dispatch: {} },
      permissions: {},
      jobs: Object.fromEntries(scans),
    },
  };
}
