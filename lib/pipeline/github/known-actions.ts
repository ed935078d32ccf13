import { posix } from "node:path";
import type { Circumstances } from "../model";
import { MENTIONS_TERRAFORM, type Runner, WORKSPACE } from "../runner";
import { accountOfKey, awsAccountOf, googleProjectOf } from "../shell/identities";
import { recordApplyAction } from "./apply-actions";

export interface ActionUse {
  /** `owner/name`, in lower case, without its ref. */
  name: string;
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
  const { name, runner, at } = use;
  const input = (key: string) => use.inputs.get(key) || undefined;
  const paths = ({ negated = false } = {}) =>
    (input("path") ?? ".")
      .split("\n")
      .map((line) => line.trim())
      .filter((line) => line && line.startsWith("!") === negated)
      .map((line) => posix.resolve(WORKSPACE, line.replace(/^!/, "")));

  switch (name) {
    case "actions/checkout":
      if (!input("repository")) runner.checkout = paths()[0] ?? WORKSPACE;
      return;
    case "hashicorp/setup-terraform":
      return runner.install("terraform", input("terraform_version") ?? "latest", use.atInput("terraform_version"));
    case "opentofu/setup-opentofu": {
      const version = input("tofu_version_file") ? undefined : (input("tofu_version") ?? "latest");
      return runner.install("tofu", version, use.atInput("tofu_version"));
    }
    case "jdx/mise-action":
    case "asdf-vm/actions/install":
      for (const tool of ["terraform", "tofu"] as const) runner.install(tool, undefined, at);
      return;
    case "actions/upload-artifact":
      return runner.record(
        { kind: "upload", name: input("name") ?? "artifact", paths: paths(), excluded: paths({ negated: true }) },
        at,
      );
    case "actions/download-artifact": {
      const otherRun = input("run-id") && !input("run-id")!.includes("github.run_id");
      if (otherRun || input("artifact-ids"))
        return runner.record({ kind: "fetch", pattern: "*", via: "another run's artifact" }, at);
      const nested = !input("name") && input("merge-multiple") !== "true";
      return runner.record(
        { kind: "download", name: input("name") ?? input("pattern") ?? "*", into: paths()[0] ?? WORKSPACE, nested },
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
      const [role, key] = [input("role-to-assume"), input("aws-access-key-id")];
      const method = key ? "stored keys" : (input("role-chaining") && runner.identities.get("AWS")?.method) || "OIDC";
      if (role || key)
        runner.identities.set("AWS", { cloud: "AWS", method, account: awsAccountOf(role) ?? accountOfKey(key) });
      return;
    }
    case "google-github-actions/auth": {
      const key = input("credentials_json");
      const account = input("project_id") ?? googleProjectOf(input("service_account")) ?? accountOfKey(key);
      runner.identities.set("Google Cloud", { cloud: "Google Cloud", method: key ? "stored keys" : "OIDC", account });
      return;
    }
    case "azure/login":
      runner.identities.set("Azure", {
        cloud: "Azure",
        method: input("creds") ? "stored keys" : "OIDC",
        account: input("subscription-id"),
      });
      return;
    default:
      if (!recordApplyAction(use)) recordByName(use, input);
  }
}

function recordByName({ name, inputs, env, runner, at }: ActionUse, input: (key: string) => string | undefined): void {
  if (/setup|install/.test(name)) {
    const tool = name.includes("tofu") ? "tofu" : "terraform";
    const version = input(`${tool}_version`) ?? input(`${tool}-version`) ?? env.get(`${tool.toUpperCase()}_VERSION`);
    if (/\b(tenv|tfenv)\b/.test(name))
      for (const each of ["terraform", "tofu"] as const) runner.install(each, undefined, at);
    else if (version && MENTIONS_TERRAFORM.test(name)) runner.install(tool, version, at);
  } else if (POLICY_ACTION.test(name)) {
    const isTrivy = name.includes("trivy");
    if (isTrivy && input("scan-type") !== "config" && !/config/.test(input("scanners") ?? "")) return;
    const isSoft = isTrivy
      ? (input("exit-code") ?? "0") === "0"
      : name.includes("tfsec-sarif") || (input("soft_fail") ?? input("only_warn")) === "true";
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
