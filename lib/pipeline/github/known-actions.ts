import { posix } from "node:path";
import semver from "semver";
import type { Circumstances } from "../model";
import { MENTIONS_TERRAFORM, type Runner, WORKSPACE } from "../runner";
import { accountOfKey, awsAccountOf, googleProjectOf } from "../shell/identities";
import { same, some, type Truth } from "../symbolic";
import { recordApplyAction } from "./apply-actions";

export interface ActionUse {
  /** `owner/name`, in lower case, without its ref. */
  name: string;
  /** The tag, branch or commit after the `@`. */
  ref: string;
  /** Those that are not empty. */
  inputs: ReadonlyMap<string, string>;
  env: ReadonlyMap<string, string>;
  runner: Runner;
  at: Circumstances;
  /** The same, at the line of one input. */
  atInput(name: string): Circumstances;
}

const POLICY_ACTION =
  /conftest|checkov|tfsec|terrascan|kics|regula|trivy-action|snyk\/actions\/iac|terraform-compliance/;

/** Records what an action from another repository does, as far as its name and inputs tell. */
export function recordAction(use: ActionUse): void {
  const { name, inputs, runner, at } = use;
  const paths = ({ negated = false } = {}) =>
    (inputs.get("path") ?? ".")
      .split("\n")
      .map((line) => line.trim())
      .filter((line) => line && line.startsWith("!") === negated)
      .map((line) => posix.resolve(WORKSPACE, line.replace(/^!/, "")));

  switch (name) {
    case "actions/checkout":
      if (!inputs.get("repository")) runner.checkout = paths()[0] ?? WORKSPACE;
      return;
    case "hashicorp/setup-terraform":
      return runner.install("terraform", inputs.get("terraform_version") ?? "latest", use.atInput("terraform_version"));
    case "opentofu/setup-opentofu": {
      const version = inputs.get("tofu_version_file") ? undefined : (inputs.get("tofu_version") ?? "latest");
      return runner.install("tofu", version, use.atInput("tofu_version"));
    }
    case "jdx/mise-action":
    case "asdf-vm/actions/install":
      return runner.installFromVersionFiles(at);
    case "actions/upload-artifact":
      return runner.record(
        {
          kind: "upload",
          name: inputs.get("name") ?? "artifact",
          paths: paths(),
          excluded: paths({ negated: true }),
          keepsHidden: keepsHiddenFiles(use),
        },
        at,
      );
    case "actions/download-artifact": {
      const otherRun = inputs.get("run-id") && !inputs.get("run-id")!.includes("github.run_id");
      if (otherRun || inputs.get("artifact-ids"))
        return runner.record({ kind: "fetch", pattern: "*", via: "another run's artifact" }, at);
      const nested = !inputs.get("name") && inputs.get("merge-multiple") !== "true";
      return runner.record(
        {
          kind: "download",
          name: inputs.get("name") ?? inputs.get("pattern") ?? "*",
          into: paths()[0] ?? WORKSPACE,
          nested,
        },
        at,
      );
    }
    case "actions/cache":
    case "actions/cache/restore":
      for (const pattern of paths()) runner.record({ kind: "fetch", pattern, via: "a cache" }, at);
      return;
    case "trstringer/manual-approval":
      return runner.record({ kind: "approval" }, at);
    case "aws-actions/configure-aws-credentials": {
      const [role, key] = [inputs.get("role-to-assume"), inputs.get("aws-access-key-id")];
      const method = key
        ? "stored keys"
        : (inputs.get("role-chaining") && runner.identities.get("AWS")?.method) || "OIDC";
      if (role || key)
        runner.identities.set("AWS", { cloud: "AWS", method, account: awsAccountOf(role) ?? accountOfKey(key) });
      return;
    }
    case "google-github-actions/auth": {
      const key = inputs.get("credentials_json");
      const account = inputs.get("project_id") ?? googleProjectOf(inputs.get("service_account")) ?? accountOfKey(key);
      runner.identities.set("Google Cloud", { cloud: "Google Cloud", method: key ? "stored keys" : "OIDC", account });
      return;
    }
    case "azure/login":
      runner.identities.set("Azure", {
        cloud: "Azure",
        method: inputs.get("creds") ? "stored keys" : "OIDC",
        account: inputs.get("subscription-id"),
      });
      return;
    default:
      if (!recordApplyAction(use)) recordByName(use);
  }
}

/** Since 3.2 and 4.4, upload-artifact leaves hidden files out unless it is told otherwise. */
function keepsHiddenFiles({ ref, inputs }: ActionUse): Truth {
  const isAsked = same(inputs.get("include-hidden-files")?.toLowerCase() ?? "false", "true");
  // A tag such as `v4` follows the newest release of its series.
  const [, major, minor = "99"] = /^v(\d+)(?:\.(\d+))?/.exec(ref) ?? [];
  return some([isAsked, major ? !semver.satisfies(`${major}.${minor}.0`, "^3.2 || >=4.4") : undefined]);
}

function recordByName({ name, inputs, env, runner, at }: ActionUse): void {
  if (/setup|install/.test(name)) {
    const tool = name.includes("tofu") ? "tofu" : "terraform";
    const version =
      inputs.get(`${tool}_version`) ?? inputs.get(`${tool}-version`) ?? env.get(`${tool.toUpperCase()}_VERSION`);
    if (/\b(tenv|tfenv)\b/.test(name)) runner.installFromVersionFiles(at);
    else if (version && MENTIONS_TERRAFORM.test(name)) runner.install(tool, version, at);
  } else if (POLICY_ACTION.test(name)) {
    const isTrivy = name.includes("trivy");
    if (isTrivy && inputs.get("scan-type") !== "config" && !/config/.test(inputs.get("scanners") ?? "")) return;
    const isSoft = isTrivy
      ? (inputs.get("exit-code") ?? "0") === "0"
      : name.includes("tfsec-sarif") || (inputs.get("soft_fail") ?? inputs.get("only_warn")) === "true";
    runner.record({ kind: "policy", tool: name }, isSoft ? { ...at, onFailure: "swallowed" } : at);
  } else if (name === "pre-commit/action") {
    if (POLICY_ACTION.test(runner.read(`${runner.checkout}/.pre-commit-config.yaml`) ?? ""))
      runner.record({ kind: "opaque", what: `The action ${name}` }, at);
  } else if (/download.*artifact|artifact.*download/.test(name)) {
    runner.record({ kind: "fetch", pattern: "*", via: "another run's artifact" }, at);
  } else if (/\b(s3|gcs|blob|cloud-storage|artifactory)\b/.test(name) && !name.includes("upload")) {
    runner.record({ kind: "fetch", pattern: "*", via: `the action ${name}` }, at);
  } else if (/docs|lint|fmt|validate|comment|cache/.test(name)) {
    return;
  } else if (
    MENTIONS_TERRAFORM.test(name) ||
    /digger|spacelift|atlantis|env0|tfc-|tfaction|tf-via-pr/.test(name) ||
    [...inputs].some(
      ([key, value]) => /^(run|command|cmd|args|inlinescript)$/.test(key) && /\b(apply|destroy)\b/.test(value),
    )
  ) {
    runner.record({ kind: "opaque", what: `The action ${name}` }, at);
  }
}
