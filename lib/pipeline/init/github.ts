import { posix } from "node:path";
import type { Blueprint, Cloud, Role, Target } from "./blueprint";
import { commandsFor, CONFTEST_VERSION, sutureCommand } from "./commands";
import { secretName } from "./stored-credentials";

const CHECKOUT = { uses: "actions/checkout@v5", with: { "persist-credentials": false } };
const PERMISSIONS = { contents: "read", "id-token": "write" };

const variableOf = ({ prefix }: Target, name: string): string => `\${{ vars.${prefix}_${name} || vars.${name} }}`;

function signIn(target: Target, role: Role): object[] {
  const { clouds, region } = target;
  const variable = (name: string) => variableOf(target, name);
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

/** azurerm's provider and backend exchange the job's token themselves, and need to be told for whom. */
function environmentOf(target: Target, role: Role): Record<string, string> {
  const azure = {
    ARM_USE_OIDC: "true",
    ARM_CLIENT_ID: variableOf(target, `AZURE_${role.toUpperCase()}_CLIENT_ID`),
    ARM_TENANT_ID: variableOf(target, "AZURE_TENANT_ID"),
    ARM_SUBSCRIPTION_ID: variableOf(target, "AZURE_SUBSCRIPTION_ID"),
  };
  const secrets = target.secrets.map((name) => [name, `\${{ secrets.${secretName(name, role)} }}`]);
  return { ...(target.clouds.includes("azure") && azure), ...Object.fromEntries(secrets) };
}

function job(target: Target, role: Role, settings: object, steps: object[]): object {
  const defaults = { run: { shell: "bash", "working-directory": target.dir } };
  const env = environmentOf(target, role);
  return {
    ...settings,
    "runs-on": "ubuntu-24.04",
    permissions: PERMISSIONS,
    ...(Object.keys(env).length > 0 && { env }),
    defaults,
    steps,
  };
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
  const plan = job(target, "plan", {}, [
    CHECKOUT,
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
  const apply = job(target, "apply", gate, [
    CHECKOUT,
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

function sutureJobs(target: Target, source: string): [string, object][] {
  const suture = sutureCommand(target, source);
  const prepare = [{ uses: "actions/setup-node@v5", with: { "node-version": 22 } }, ...signIn(target, "plan")];
  // Causes and merge bases are found in the history.
  const checkout = { ...CHECKOUT, with: { ...CHECKOUT.with, "fetch-depth": 0 } };
  const when = (condition: string, run: string) =>
    job(target, "plan", { if: condition }, [checkout, ...prepare, { run }]);
  return [
    [`drift-${target.name}`, when("github.event_name != 'pull_request'", `${suture} scan .`)],
    [
      `review-${target.name}`,
      when(
        "github.event.pull_request.head.repo.full_name == github.repository",
        `${suture} review . --base "origin/$GITHUB_BASE_REF" --format markdown | tee -a "$GITHUB_STEP_SUMMARY"`,
      ),
    ],
  ];
}

export function githubFiles({ targets, branch, sutureSource }: Blueprint): Record<string, object> {
  return {
    ".github/workflows/terraform.yml": {
      name: "Terraform",
      on: { pull_request: {}, push: { branches: [branch] } },
      permissions: {},
      env: { TF_IN_AUTOMATION: "true" },
      jobs: Object.fromEntries(targets.flatMap((target) => jobsFor(target, branch))),
    },
    ...(sutureSource && {
      ".github/workflows/drift.yml": {
        name: "Drift",
        on: { schedule: [{ cron: "17 5 * * *" }], workflow_dispatch: {}, pull_request: { branches: [branch] } },
        permissions: {},
        jobs: Object.fromEntries(targets.flatMap((target) => sutureJobs(target, sutureSource))),
      },
    }),
  };
}
