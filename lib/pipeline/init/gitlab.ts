import { posix } from "node:path";
import type { Blueprint, Cloud, Role, Target } from "./blueprint";
import { commandsFor, CONFTEST_VERSION, sutureCommand } from "./commands";
import { secretName } from "./stored-credentials";

interface SignIn {
  tokens: Record<string, { aud: string }>;
  script: string[];
}

/** The images hold no cloud's command line, so the providers exchange the job's token themselves. */
function signIn({ clouds, prefix, region }: Target, role: Role): SignIn[] {
  const variable = (name: string) => `\${${prefix}_${name}:-$${name}}`;
  const googleCredentials = {
    type: "external_account",
    audience: `//iam.googleapis.com/${variable("GCP_IDENTITY_PROVIDER")}`,
    subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
    token_url: "https://sts.googleapis.com/v1/token",
    credential_source: { file: "$GCP_TOKEN_FILE" },
    service_account_impersonation_url: `https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/terraform-${role}@${variable("GCP_PROJECT")}.iam.gserviceaccount.com:generateAccessToken`,
  };
  const ways: Record<Cloud, SignIn> = {
    aws: {
      tokens: { AWS_ID_TOKEN: { aud: "sts.amazonaws.com" } },
      script: [
        `export AWS_ROLE_ARN="arn:aws:iam::${variable("AWS_ACCOUNT_ID")}:role/terraform-${role}"`,
        `export AWS_REGION="\${AWS_REGION:-${region}}" AWS_WEB_IDENTITY_TOKEN_FILE="$(mktemp)"`,
        'echo "$AWS_ID_TOKEN" > "$AWS_WEB_IDENTITY_TOKEN_FILE"',
      ],
    },
    google: {
      tokens: { GCP_ID_TOKEN: { aud: "https://iam.googleapis.com/$GCP_IDENTITY_PROVIDER" } },
      script: [
        'export GCP_TOKEN_FILE="$(mktemp)" GOOGLE_APPLICATION_CREDENTIALS="$(mktemp)"',
        'printf %s "$GCP_ID_TOKEN" > "$GCP_TOKEN_FILE"',
        `cat > "$GOOGLE_APPLICATION_CREDENTIALS" <<JSON\n${JSON.stringify(googleCredentials, null, 2)}\nJSON\n`,
      ],
    },
    azure: {
      tokens: { ARM_OIDC_TOKEN: { aud: "api://AzureADTokenExchange" } },
      script: [
        `export ARM_USE_OIDC=true ARM_CLIENT_ID="${variable(`AZURE_${role.toUpperCase()}_CLIENT_ID`)}"`,
        `export ARM_TENANT_ID="${variable("AZURE_TENANT_ID")}" ARM_SUBSCRIPTION_ID="${variable("AZURE_SUBSCRIPTION_ID")}"`,
      ],
    },
  };
  return clouds.map((cloud) => ways[cloud]);
}

function jobsFor(target: Target, { branch, sutureSource }: Blueprint): [string, object][] {
  const { name, dir, tool, version } = target;
  const commands = commandsFor(target);
  const job = (stage: string, image: string, role: Role | undefined, script: string[], settings: object) => {
    const ways = role ? signIn(target, role) : [];
    const secrets = role ? target.secrets.map((name) => `export ${name}="$${secretName(name, role)}"`) : [];
    return {
      stage,
      // These images start their own program, where GitLab needs a shell.
      image: { name: image, entrypoint: [""] },
      ...settings,
      ...(ways.length > 0 && { id_tokens: Object.assign({}, ...ways.map(({ tokens }) => tokens)) }),
      script: [`cd "${dir}"`, ...ways.flatMap((way) => way.script), ...secrets, ...script],
    };
  };
  const image = tool === "tofu" ? `ghcr.io/opentofu/opentofu:${version}` : `hashicorp/terraform:${version}`;
  const delivers = `$CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == "${branch}"`;
  const rules = [{ if: '$CI_PIPELINE_SOURCE == "merge_request_event"' }, { if: delivers }];
  // A plan holds secrets, so it is kept for a day and cannot be downloaded.
  const artifacts = {
    paths: [posix.join(dir, "tfplan"), posix.join(dir, "tfplan.json")],
    expire_in: "1 day",
    access: "none",
  };
  const gate = {
    needs: [`plan-${name}`, `policy-${name}`],
    rules: [{ if: delivers, when: "manual" }],
    environment: { name },
    resource_group: name,
  };
  const sutureJobs = (suture: string): [string, object][] => {
    // Causes and merge bases are found in the history.
    const settings = { needs: [], variables: { GIT_DEPTH: "0" } };
    const review = ['git fetch origin "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"', `${suture} review . --base FETCH_HEAD`];
    const onSchedule = { ...settings, rules: [{ if: '$CI_PIPELINE_SOURCE == "schedule"' }] };
    const onRequest = {
      ...settings,
      rules: [{ if: `$CI_MERGE_REQUEST_TARGET_BRANCH_NAME == "${branch}"` }],
      allow_failure: { exit_codes: 2 },
    };
    return [
      [`drift-${name}`, job("drift", "node:22", "plan", [`${suture} scan .`], onSchedule)],
      [`review-${name}`, job("drift", "node:22", "plan", review, onRequest)],
    ];
  };
  return [
    [`plan-${name}`, job("plan", image, "plan", [commands.init, ...commands.plan], { rules, artifacts })],
    [
      `policy-${name}`,
      job("policy", `openpolicyagent/conftest:v${CONFTEST_VERSION}`, undefined, [commands.policy], {
        needs: [`plan-${name}`],
        rules,
      }),
    ],
    [`apply-${name}`, job("apply", image, "apply", [commands.init, commands.apply], gate)],
    ...(sutureSource ? sutureJobs(sutureCommand(target, sutureSource)) : []),
  ];
}

export function gitlabFiles(blueprint: Blueprint): Record<string, object> {
  return {
    ".gitlab-ci.yml": {
      stages: ["plan", "policy", "apply", "drift"],
      variables: { TF_IN_AUTOMATION: "true" },
      ...Object.fromEntries(blueprint.targets.flatMap((target) => jobsFor(target, blueprint))),
    },
  };
}
